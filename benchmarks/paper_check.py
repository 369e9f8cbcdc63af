"""Measure how often `citelens score` would refuse a text as no paper.

python benchmarks/paper_check.py PATH... [--every N] [--start I]

Each PATH is a file or folder that `citelens parse` reads. For real papers the refusals are false, and each is
printed. Every paper is also tried as its title and abstract alone, with no references or DOI, which is the
harder case. `--every` and `--start` choose a part of the records.
"""

import argparse
from itertools import islice
from pathlib import Path

from citelens.parsing.folder import list_folder
from citelens.parsing.paper_check import why_not_a_paper
from citelens.parsing.printing import read_files
from citelens.parsing.record import Paper


def parts_of(paper: Paper) -> list[str]:
    """Return the title and the abstract, then each section's heading and running text."""
    parts = [paper.title, paper.abstract]
    for section in paper.sections:
        if not section.appendix:
            parts += [section.heading, "\n".join(p.text for p in section.paragraphs if not p.aside)]
    return parts


def measure(path: Path, start: int, every: int) -> None:
    """Print the refused papers at this path, and their number."""
    files = list_folder(path).papers if path.is_dir() else [path]
    records = (result.record for result in read_files(files, "pdfium", 1) if not result.error)
    n_papers = 0
    refused = {"whole": 0, "abstract": 0}
    for record in islice(records, start, None, every):
        paper = Paper.model_validate_json(record)
        n_papers += 1
        parts = parts_of(paper)
        is_published = bool(paper.doi or paper.arxiv or paper.venue)
        reasons = {
            "whole": why_not_a_paper(parts, len(paper.references), is_published),
            "abstract": why_not_a_paper(parts[:2], 0),
        }
        for form, reason in reasons.items():
            if reason:
                refused[form] += 1
                print(f"  {paper.id} ({form}): {reason}: {paper.title[:60]} | {paper.abstract[:150]}")
    print(f"{path.name}: {n_papers} papers; refused: {refused}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--start", type=int, default=0)
    options = parser.parse_args()
    for given in options.paths:
        measure(given, options.start, options.every)
