"""Parse a library's files into entries. A cached library does without this module and its slow imports."""

import json
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from citelens.corpus.works import work_keys
from citelens.embedding.papers import abstract_or_opening
from citelens.io.cache import Cache
from citelens.io.files import path_as_text
from citelens.io.machine import usable_cores
from citelens.parsing.cache import parse_new_files
from citelens.parsing.jsonl import holds_records
from citelens.parsing.printing import read_files
from citelens.query.library_entries import Entries
from citelens.search.bags import Bags
from citelens.search.digest_index import KEY_COLUMNS, MAX_TEXT_CHARS, count_bags
from citelens.text.identifiers import arxiv_month
from citelens.text.matrices import incidence
from citelens.text.months import DateRange
from citelens.text.names import surname

Record = dict[str, Any]


def parse_entries(files: Sequence[Path], records: Sequence[Record], cache: Cache) -> tuple[Entries, bool]:
    """Return the entries of the files and the records, and whether another try would give the same."""
    documents = {path_as_text(file): file for file in files if not holds_records(file)}
    results = chain(
        parse_new_files(documents, cache, "pdfium", usable_cores()) if documents else [],
        read_files([file for file in files if holds_records(file)], "pdfium", None),
    )
    papers, skipped, is_final = [], [], True
    for result in results:
        is_final &= result.cacheable
        if result.error:
            skipped.append(f"{result.place}: {result.error}")
        else:
            papers.append(_summary(json.loads(result.record)))
    return _entries([*papers, *map(_summary, records)], skipped), is_final


def _entries(papers: list[Record], skipped: list[str]) -> Entries:
    """Return the entries of some papers, which are given as `_summary` returns them."""
    table = pd.DataFrame(papers, columns=["paper_id", "abstract", *KEY_COLUMNS])
    cited = [reference | {"citing": i} for i, paper in enumerate(papers) for reference in paper["references"]]
    references = pd.DataFrame(cited, columns=["citing", *KEY_COLUMNS]).astype({"citing": int})
    bags = count_bags(table, references.assign(work=work_keys(references), weight=1))

    # Of a paper's copies, such as its entry in an export and its PDF, the fullest stands for all.
    fullness = [(bool(paper["abstract"]), len(paper["references"])) for paper in papers]
    kept, copies = np.unique(_representatives(bags.names, fullness), return_inverse=True)
    all_names = incidence(copies, np.arange(len(papers)), (len(kept), len(papers))) @ bags.names.counts
    papers = [papers[position] for position in kept]
    return Entries(
        titles=[paper["title"] for paper in papers],
        abstracts=[paper["abstract"] for paper in papers],
        surnames=[[*map(surname, paper["authors"])] for paper in papers],
        months=[DateRange.of(paper["month"], paper["year"]).latest for paper in papers],
        skipped=skipped,
        bags=bags.take(kept)._replace(names=bags.names._replace(counts=all_names)),
    )


def _summary(record: Record) -> Record:
    """Return what a digest needs of a paper record. Its opening stands in for a missing abstract."""
    parts = [record.get("title", ""), record.get("abstract", "")]
    for section in record.get("sections", []):
        prose = (
            paragraph["text"] for paragraph in section.get("paragraphs", []) if not paragraph.get("aside")
        )
        parts += ["", " ".join(prose)]
    return {column: record.get(column) for column in KEY_COLUMNS} | {
        "paper_id": record["id"],
        "title": parts[0][:MAX_TEXT_CHARS],
        "abstract": abstract_or_opening(parts)[:MAX_TEXT_CHARS],
        "authors": record.get("authors", []),
        "month": record.get("month") or arxiv_month(record.get("arxiv") or record["id"]),
        "references": record.get("references", []),
    }


def _representatives(names: Bags, fullness: list[tuple[bool, int]]) -> np.ndarray:
    """Return, for each paper, the position of the fullest one that shares a work key with it."""
    representatives = np.zeros(len(fullness), int)
    by_key: dict[int, int] = {}
    for paper in sorted(range(len(fullness)), key=fullness.__getitem__, reverse=True):
        keys = names.counts.indices[names.counts.indptr[paper] : names.counts.indptr[paper + 1]].tolist()
        representatives[paper] = next((by_key[key] for key in keys if key in by_key), paper)
        for key in keys:
            by_key.setdefault(key, representatives[paper])
    return representatives
