"""Measure how well references link by first author, year, volume and page, with their DOIs hidden.

    python benchmarks/untitled_links.py SOURCE...

The sources are exports whose references have DOIs, as those of Web of Science do. A reference's DOI tells
which paper it names, or that it names none in the corpus. A link to a paper without a DOI cannot be judged.
"""

import argparse
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq

from citelens.corpus.build import open_catalogue
from citelens.corpus.linking import Linker
from citelens.corpus.staging import stage_folder
from citelens.text.months import DateRange


def main() -> None:
    """Print the precision, the recall and the time of linking."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--errors", action="store_true", help="Print each wrong link.")
    arguments = parser.parse_args()
    with TemporaryDirectory() as staged:
        stage_folder(arguments.sources, Path(staged))
        catalogue = open_catalogue(arguments.sources, Path(staged))
        references = pq.read_table(Path(staged) / "references.parquet").to_pylist()

    start = time.process_time()
    linker = Linker(catalogue)
    any_date = DateRange.of(None)
    links = [linker.link(reference | {"doi": None}, any_date)[0][1] for reference in references]
    print(f"{len(references):,} references linked in {time.process_time() - start:.1f} CPU-seconds")

    counts: Counter[str] = Counter()
    for reference, linked in zip(references, links, strict=True):
        named = catalogue.find_all(reference["doi"])
        if linked and not (reference["doi"] and linked["doi"]):
            counts["not judged"] += 1
        elif linked and any(paper is linked for paper in named):
            counts["right"] += 1
        elif linked:
            counts["wrong"] += 1
            if arguments.errors:
                print(f"{reference['text'] or reference['doi']} -> {linked['doi']}")
        elif named:
            counts["missed" if reference["volume"] and reference["page"] else "without volume or page"] += 1
    n_linkable = counts["right"] + counts["missed"]
    print(dict(counts))
    print(f"precision {counts['right'] / (counts['right'] + counts['wrong']):.2%}")
    print(f"recall {counts['right'] / (n_linkable + counts['without volume or page']):.2%}")
    print(f"recall among references with a volume and a page {counts['right'] / n_linkable:.2%}")


if __name__ == "__main__":
    main()
