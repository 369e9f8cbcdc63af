"""Measure how completely and how fast exports are read.

    python benchmarks/exports.py FOLDER_OR_FILE...

For each export it prints the number of records and errors, how many records have each main field, and the CPU
time that 10,000 such records would take. That is left out for small files, where starting up outweighs it.
"""

import json
import sys
import time
from pathlib import Path

from citelens.parsing.exports.detection import export_format, read_head
from citelens.parsing.exports.reading import read_export
from citelens.parsing.folder import list_folder

FIELDS = ("authors", "year", "month", "doi", "abstract", "cited_by", "references")
TIMED_FROM = 100  # records


def measure(path: Path) -> list[object]:
    """Return the cells of the export's row."""
    start = time.process_time()
    results = list(read_export(path.name, path))
    seconds = time.process_time() - start
    records = [json.loads(result.record) for result in results if not result.error]
    filled = [sum(record[field] not in (None, "", []) for record in records) for field in FIELDS]
    per_10_000 = f"{10_000 * seconds / len(records):.1f}" if len(records) >= TIMED_FROM else ""
    return [path.name, len(records), len(results) - len(records), *filled, per_10_000]


def main(sources: list[Path]) -> None:
    """Print a tab-separated row for each export among the sources."""
    print("file", "records", "errors", *FIELDS, "cpu_seconds_per_10000", sep="\t")
    for source in sources:
        for path in list_folder(source).papers if source.is_dir() else [source]:
            if export_format(read_head(path)):
                print(*measure(path), sep="\t")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
