"""Parse the files that a question names, and link their references to the corpus as the workflow would.

Such papers are called external, because they are not read from the corpus's tables. One may still be a copy
of a corpus paper. A corpus paper is named by its row in those tables, and an external one by its position
among the papers parsed. Months are integers (12 * year + month - 1).
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from citelens.corpus.catalogue import Catalogue
from citelens.corpus.citations import Citation, rejection_reason
from citelens.corpus.linking import Linker
from citelens.corpus.schema import SCHEMAS, Row, read_columns
from citelens.corpus.shortlist import LINKING_COLUMNS, shortlist
from citelens.corpus.staging import records_to_tables
from citelens.corpus.view import OUTSIDE, section_texts
from citelens.corpus.works import WORK_COLUMNS
from citelens.errors import CitelensError
from citelens.parsing.jsonl import ParseResult
from citelens.parsing.printing import read_files
from citelens.query.resolver import PaperResolver
from citelens.query.results_store import ResultsStore
from citelens.text.identifiers import arxiv_month, is_arxiv_id
from citelens.text.months import DateRange


class ExternalPapers:
    """This class holds the papers parsed from some files, with their texts and references.

    `papers` has the columns of the corpus's table of papers. `corpus_matches` has, for each paper, the row of
    its copy in the corpus, or None. `errors` names each file that gave no paper, with the cause.
    """

    def __init__(
        self,
        results_store: ResultsStore,
        resolver: PaperResolver,
        files: Sequence[Path],
        metadata: dict[str, Row] | None = None,
    ) -> None:
        """Parse the files. `metadata` maps a file's path to fields that replace the parsed ones."""
        self._results_store = results_store
        outcomes = list(read_files(list(files), "pdfium", None))
        self.errors = [f"{outcome.place}: {outcome.error}." for outcome in outcomes if outcome.error]
        parsed = [outcome for outcome in outcomes if not outcome.error]
        if not parsed:
            raise CitelensError(" ".join([*self.errors[:3], "Give a paper as PDF, .tex, .docx or text."]))

        # In the tables of sections, references and mentions, a paper's id is its position, as a string.
        numbered = [ParseResult(str(position), outcome.record) for position, outcome in enumerate(parsed)]
        self._tables = records_to_tables(numbered)[0]
        self.n_references: list[int] = self._tables["papers"]["n_references"].to_pylist()
        papers = self._tables["papers"].to_pylist()
        for paper, outcome in zip(papers, parsed, strict=True):
            paper |= (metadata or {}).get(outcome.place, {}) | {"file": outcome.place}
            paper["arxiv"] = paper["arxiv"] or (paper["paper_id"] if is_arxiv_id(paper["paper_id"]) else None)
            paper["month"] = paper["month"] or arxiv_month(paper["arxiv"] or "")
        self.papers = pa.Table.from_pylist(papers, SCHEMAS["papers"]).to_pandas()
        self.corpus_matches = [
            resolver.corpus_match(
                paper["title"], paper["abstract"], paper["arxiv"], paper["doi"], paper["paper_id"]
            )
            for paper in papers
        ]

    def __len__(self) -> int:
        """Return the number of papers that were parsed."""
        return len(self.papers)

    def texts(self, masked: bool) -> list[list[str]]:
        """Return each paper's parts: its title, its abstract, then each section's heading and text.

        With `masked`, a placeholder stands for each citation marker in the sections.
        """
        sections = dict(section_texts(self._tables["sections"].to_batches(), masked))
        titles_and_abstracts = zip(self.papers.title, self.papers.abstract, strict=True)
        return [
            [title, abstract, *sections.get(str(position), [])]
            for position, (title, abstract) in enumerate(titles_and_abstracts)
        ]

    @cached_property
    def _linker(self) -> Linker:
        """Return a linker that knows only the corpus papers which these references may plausibly name."""
        _ = self._results_store.search  # This raises unless the search index was made from this corpus.
        index = self._results_store.part("search/titles")
        rows = shortlist(index, self._tables["references"].to_pylist())
        papers = self._results_store.table.take(rows).append_column("row", pa.array(rows))
        file = pq.ParquetFile(self._results_store.snapshot.tables / "papers.parquet")
        details = read_columns(file, "papers", LINKING_COLUMNS).take(rows)
        for column in LINKING_COLUMNS:
            papers = papers.append_column(column, details[column])
        if "completeness" in index:  # Indexes of the first release lack it.
            papers = papers.append_column("completeness", pa.array(index["completeness"][rows]))
        return Linker(Catalogue.from_papers(papers.to_pylist()))

    def references(self, months: Sequence[int]) -> pd.DataFrame:
        """Return all reference entries, linked as if each paper had appeared in its month in `months`.

        `citing` is the external paper's position. `cited` is the cited paper's row, or OUTSIDE if the entry
        names no corpus paper that could be cited then, or names the citing paper itself. `key` is what the
        paper's citation markers call the entry. `title`, `year`, `arxiv` and WORK_COLUMNS are its fields.
        """
        table = pd.DataFrame(
            self.linked_references(months),
            columns=["citing", "cited", "key", "title", "year", "arxiv", *WORK_COLUMNS],
        )
        return table.astype({"citing": np.int64, "cited": np.int64, "year": float, "key": "str"})

    def linked_references(self, months: Sequence[int]) -> list[Row]:
        """Return the same as `references`, as lines with all the columns of the references table."""
        links: list[Row] = []
        for entry in self._tables["references"].to_pylist():
            citing = int(entry["paper_id"])
            date = DateRange(months[citing], months[citing])
            for reference, cited in self._linker.link(entry, date):
                row = cited["row"] if cited and not rejection_reason(Citation("", cited, date)) else OUTSIDE
                if row == self.corpus_matches[citing]:
                    row = OUTSIDE
                links.append(reference | {"citing": citing, "cited": row})
        return links

    def markers(self) -> pd.DataFrame:
        """Return a line for each citation marker, with its paper's position (`citing`) and its `key`."""
        mentions = self._tables["mentions"].select(["paper_id", "key"]).to_pandas()
        return pd.DataFrame({"citing": mentions.paper_id.astype(np.int64), "key": mentions.key})

    def lines(self, name: str) -> list[Row]:
        """Return the lines of the table "papers", "sections", "references" or "mentions"."""
        return self._tables[name].to_pylist()
