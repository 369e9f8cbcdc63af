"""Papers from outside the corpus, read and linked as the workflow would."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from citelens.corpus.catalogue import Catalogue
from citelens.corpus.citations import Citation, rejection_reason
from citelens.corpus.linking import Linker
from citelens.corpus.schema import SCHEMAS, Row
from citelens.corpus.shortlist import shortlist
from citelens.corpus.staging import records_to_tables
from citelens.corpus.view import OUTSIDE, bodies
from citelens.errors import CitelensError
from citelens.parsing.jsonl import ParseResult
from citelens.parsing.printing import read_files
from citelens.query.resolver import PaperResolver
from citelens.query.results_store import ResultsStore
from citelens.text.identifiers import arxiv_month, is_arxiv_id
from citelens.text.months import DateRange

MAX_HEADING_CHARS = 500  # since each mention repeats its heading


class ExternalPapers:
    """`faults` names each file that gave no paper, with the cause."""

    def __init__(
        self,
        results_store: ResultsStore,
        names: PaperResolver,
        files: Sequence[Path],
        fields: dict[str, Row] | None = None,
    ) -> None:
        self._results_store, outcomes = results_store, list(read_files(list(files), "pdfium", None))
        self.faults = [f"{outcome.place}: {outcome.error}." for outcome in outcomes if outcome.error]
        read = [outcome for outcome in outcomes if not outcome.error]
        if not read:
            raise CitelensError(" ".join([*self.faults[:3], "Give a paper as PDF, HTML, XML or text."]))
        # In the tables, a paper is named by its place among the visitors.
        self._tables = records_to_tables(
            [ParseResult(str(place), own.record) for place, own in enumerate(read)]
        )[0]
        papers = self._tables["papers"].to_pylist()
        for paper, outcome in zip(papers, read, strict=True):
            paper |= (fields or {}).get(outcome.place, {}) | {"file": outcome.place}
            paper["arxiv"] = paper["arxiv"] or (paper["paper_id"] if is_arxiv_id(paper["paper_id"]) else None)
            paper["month"] = paper["month"] or arxiv_month(paper["arxiv"] or "")
        self.papers = pa.Table.from_pylist(papers, SCHEMAS["papers"]).to_pandas()
        self.corpus_matches = [
            names.corpus_match(p["title"], p["abstract"], p["arxiv"], p["doi"], p["paper_id"]) for p in papers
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
        _ = self._results_store.search  # which must be of this corpus
        index = self._results_store.part("search/titles")
        rows = shortlist(index, self._tables["references"].to_pylist())
        papers = self._results_store.table.take(rows).append_column("row", pa.array(rows))
        if "completeness" in index:  # older indexes lack it
            papers = papers.append_column("completeness", pa.array(index["completeness"][rows]))
        return Linker(Catalogue.settled(papers.to_pylist()))

    def references(self, months: Sequence[int]) -> pd.DataFrame:
        """As `Corpus.bibliographies`, with `key`, were the papers of these months."""
        rows: list[dict[str, Any]] = []
        for entry in self._tables["references"].to_pylist():
            citing = int(entry["paper_id"])
            date, corpus_match = DateRange(months[citing], months[citing]), self.corpus_matches[citing]
            for reference, cited in self._linker.link(entry, date):
                row = cited["row"] if cited and not rejection_reason(Citation("", cited, date)) else OUTSIDE
                rows.append(reference | {"citing": citing, "cited": OUTSIDE if row == corpus_match else row})
        table = pd.DataFrame(rows, columns=["citing", "cited", "key", "title", "year", "arxiv"])
        return table.astype({"citing": np.int64, "cited": np.int64, "year": float, "key": "str"})

    def mentions(self) -> pd.DataFrame:
        """The first paper's markers in its prose: sentence, key, context, heading."""
        mentions, sections = (self._tables[name].to_pandas() for name in ("mentions", "sections"))
        tops = sections.drop_duplicates(["paper_id", "top_section"])[["paper_id", "top_section", "heading"]]
        tops = tops.assign(heading=tops.heading.str[:MAX_HEADING_CHARS])
        return mentions[mentions.paper_id == "0"].dropna(subset="sentence").merge(tops)
