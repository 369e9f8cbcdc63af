"""Papers from outside the corpus, read and linked as the workflow would."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from citelens.answers.holdings import Holdings
from citelens.answers.naming import Names
from citelens.corpus.catalogue import Catalogue
from citelens.corpus.citations import Citation, fault
from citelens.corpus.identifiers import arxiv_month, is_arxiv
from citelens.corpus.linking import Linker
from citelens.corpus.schema import SCHEMAS, Row
from citelens.corpus.shortlist import shortlist
from citelens.corpus.staging import tabulate
from citelens.corpus.view import OUTSIDE, bodies
from citelens.errors import CitelensError
from citelens.months import Date
from citelens.parsing.jsonl import Outcome
from citelens.parsing.printing import read_outcomes

MAX_HEADING_CHARS = 500  # since each mention repeats its heading


class Visitors:
    """`faults` names each file that gave no paper, with the cause."""

    def __init__(
        self, holdings: Holdings, names: Names, files: Sequence[Path], fields: dict[str, Row] | None = None
    ) -> None:
        self._holdings, outcomes = holdings, list(read_outcomes(list(files), "pdfium", None))
        self.faults = [f"{outcome.place}: {outcome.fault}." for outcome in outcomes if outcome.fault]
        read = [outcome for outcome in outcomes if not outcome.fault]
        if not read:
            raise CitelensError(" ".join([*self.faults[:3], "Give a paper as PDF, HTML, XML or text."]))
        # In the tables, a paper is named by its place among the visitors.
        self._tables = tabulate([Outcome(str(place), own.record) for place, own in enumerate(read)])[0]
        papers = self._tables["papers"].to_pylist()
        for paper, outcome in zip(papers, read, strict=True):
            paper |= (fields or {}).get(outcome.place, {}) | {"file": outcome.place}
            paper["arxiv"] = paper["arxiv"] or (paper["paper_id"] if is_arxiv(paper["paper_id"]) else None)
            paper["month"] = paper["month"] or arxiv_month(paper["arxiv"] or "")
        self.papers = pa.Table.from_pylist(papers, SCHEMAS["papers"]).to_pandas()
        self.twins = [
            names.twin(p["title"], p["abstract"], p["arxiv"], p["doi"], p["paper_id"]) for p in papers
        ]

    def __len__(self) -> int:
        return len(self.papers)

    def pieces(self, masked: bool) -> list[list[str]]:
        """As `Corpus.texts` gives them."""
        found = dict(bodies(self._tables["sections"].to_batches(), masked))
        fronts = zip(self.papers.title, self.papers.abstract, strict=True)
        return [[*front, *found.get(str(place), [])] for place, front in enumerate(fronts)]

    @cached_property
    def _linker(self) -> Linker:
        _ = self._holdings.search  # which must be of this corpus
        index = self._holdings.part("search/titles")
        rows = shortlist(index, self._tables["references"].to_pylist())
        papers = self._holdings.table.take(rows).append_column("row", pa.array(rows))
        if "completeness" in index:  # older indexes lack it
            papers = papers.append_column("completeness", pa.array(index["completeness"][rows]))
        return Linker(Catalogue.settled(papers.to_pylist()))

    def references(self, months: Sequence[int]) -> pd.DataFrame:
        """As `Corpus.bibliographies`, with `key`, were the papers of these months."""
        rows: list[dict[str, Any]] = []
        for entry in self._tables["references"].to_pylist():
            citing = int(entry["paper_id"])
            date, twin = Date(months[citing], months[citing]), self.twins[citing]
            for reference, cited in self._linker.link(entry, date):
                row = cited["row"] if cited and not fault(Citation("", cited, date)) else OUTSIDE
                rows.append(reference | {"citing": citing, "cited": OUTSIDE if row == twin else row})
        table = pd.DataFrame(rows, columns=["citing", "cited", "key", "title", "year", "arxiv"])
        return table.astype({"citing": np.int64, "cited": np.int64, "year": float, "key": "str"})

    def mentions(self) -> pd.DataFrame:
        """The first paper's markers in its prose: sentence, key, context, heading."""
        mentions, sections = (self._tables[name].to_pandas() for name in ("mentions", "sections"))
        tops = sections.drop_duplicates(["paper_id", "top_section"])[["paper_id", "top_section", "heading"]]
        tops = tops.assign(heading=tops.heading.str[:MAX_HEADING_CHARS])
        return mentions[mentions.paper_id == "0"].dropna(subset="sentence").merge(tops)
