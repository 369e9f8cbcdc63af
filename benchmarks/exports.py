"""Measure how completely and how fast exports are read.

    python benchmarks/exports.py FOLDER_OR_FILE... [--peers]

For each export it prints the number of records and errors, how many records have each main field, and the CPU
time that 10,000 such records would take. That is left out for small files, where starting up outweighs it.

`--peers` times the usual library for the format too, which needs `pip install rispy biopython`. A peer only
splits entries into fields. It cleans no text, reads no dates or references, and writes no records.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path

from citelens.parsing.exports.detection import Format, export_format, read_head
from citelens.parsing.exports.reading import read_export
from citelens.parsing.folder import list_folder

FIELDS = ("authors", "year", "month", "doi", "abstract", "cited_by", "references")
TIMED_FROM = 100  # records
Peers = dict[Format, tuple[str, Callable[[str], object]]]


def load_peers() -> Peers:
    """Return each format's usual library by name, with a function that reads a file's text with it."""
    from io import StringIO

    import bibtexparser
    import pandas as pd
    import rispy
    from bibtexparser import middlewares
    from Bio import Medline

    def read_bibtex(text: str) -> object:
        steps = [middlewares.LatexDecodingMiddleware(), middlewares.SeparateCoAuthors()]
        return bibtexparser.parse_string(text, append_middleware=steps)

    return {
        Format.BIBTEX: ("bibtexparser, decoding LaTeX", read_bibtex),
        Format.MEDLINE: ("Biopython", lambda text: list(Medline.parse(StringIO(text)))),
        Format.RIS: ("rispy", rispy.loads),
        Format.TABLE: ("pandas", lambda text: pd.read_csv(StringIO(text), on_bad_lines="skip")),
        Format.WEB_OF_SCIENCE: ("rispy", lambda text: rispy.loads(text, implementation=rispy.WokParser)),
    }


def measure(path: Path, kind: Format, peers: Peers) -> list[object]:
    """Return the cells of the export's row."""
    start = time.process_time()
    results = list(read_export(path.name, path))
    seconds = time.process_time() - start
    records = [json.loads(result.record) for result in results if not result.error]
    filled = [sum(record[field] not in (None, "", []) for record in records) for field in FIELDS]
    row = [path.name, len(records), len(results) - len(records), *filled]
    if len(records) < TIMED_FROM:
        return row
    row.append(f"{10_000 * seconds / len(records):.1f}")
    if kind in peers:
        name, read = peers[kind]
        start = time.process_time()
        read(path.read_text("utf-8-sig", "replace"))
        row += [name, f"{10_000 * (time.process_time() - start) / len(records):.1f}"]
    return row


def main() -> None:
    """Print a tab-separated row for each export among the sources."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--peers", action="store_true", help="Time the usual library for each format too.")
    arguments = parser.parse_args()
    peers = load_peers() if arguments.peers else {}
    print("file", "records", "errors", *FIELDS, "cpu_seconds_per_10000", "peer", "peer_seconds", sep="\t")
    for source in arguments.sources:
        for path in list_folder(source).papers if source.is_dir() else [source]:
            if kind := export_format(read_head(path)):
                print(*measure(path, kind, peers), sep="\t", flush=True)


if __name__ == "__main__":
    main()
