"""The one clock: everything that trains reads the corpus through `Corpus.as_of`."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from citelens.corpus.schema import FORMAT_VERSION
from citelens.errors import CitelensError
from citelens.io.fingerprints import fingerprint
from citelens.text.months import UNKNOWN, parse_month

OUTSIDE = -1


@dataclass(frozen=True)
class Corpus:
    """What was known at the end of month `until`.

    A paper is named by its row in `papers`, which is the same in every view that holds it. In both frames,
    `month` is UNKNOWN unless the month itself is known, and `known` is the month by which the thing had
    surely happened: December, for one dated only by year. A link that a revised text makes keeps the month of
    the citing paper, but is known only from that paper's `text_known`.
    """

    folder: Path
    until: int
    papers: pd.DataFrame  # paper_id, month, known, text_known, labelled (whether its citations are known)
    citations: pd.DataFrame  # citing (OUTSIDE if not in this view), cited, month, year, known

    @classmethod
    def open(cls, folder: Path) -> "Corpus":
        check_format(folder)
        file = pq.ParquetFile(folder / "papers.parquet")
        columns = ["paper_id", "month", "year", "labelled", "text_month"]  # Format 1 lacks the last.
        papers = _dated(file.read(columns).to_pandas().reindex(columns=columns))
        revised = _month_numbers(papers.pop("text_month"))
        papers["text_known"] = np.where(revised == UNKNOWN, papers.known, revised)
        citations = _dated(pd.read_parquet(folder / "citations.parquet"))
        citing, cited = _rows(papers, citations.citing_id), _rows(papers, citations.cited_id)
        revised_in = np.append(np.where(revised == UNKNOWN, 0, revised), 0)[
            citing
        ]  # OUTSIDE gets the last 0.
        citations = citations.assign(
            citing=citing, cited=cited, known=np.maximum(citations.known, revised_in)
        )
        return cls(folder, UNKNOWN, papers, citations[["citing", "cited", "month", "year", "known"]])

    def __len__(self) -> int:
        return len(self.papers)

    def as_of(self, month: int) -> "Corpus":
        papers = self.papers[self.papers.known <= month]
        citations = self.citations[(self.citations.known <= month) & (self.citations.cited < len(papers))]
        citations = citations.assign(citing=citations.citing.where(citations.citing < len(papers), OUTSIDE))
        return replace(self, until=min(month, self.until), papers=papers, citations=citations)

    def rows(self, paper_ids: "pd.Series | list[str]") -> np.ndarray:
        return _rows(self.papers, paper_ids)

    def details(self, *columns: str) -> pd.DataFrame:
        """More columns of `papers`."""
        return pd.read_parquet(self.folder / "papers.parquet", columns=list(columns))[: len(self)]

    def bibliographies(self) -> pd.DataFrame:
        """Return every reference: citing, cited (OUTSIDE if not linked), title, year, arxiv.

        It describes the citing paper, as its text does. It is evidence on others only from `text_known` on.
        """
        return self._links("references", ["title", "year", "arxiv"])

    def references(self) -> pd.DataFrame:
        """The linked references: citing, cited."""
        links = self._links("references", [], "cited_id")
        return self._known_links(links[links.cited != OUTSIDE])

    def mentions(self, having: Literal["cited_id", "enumeration"]) -> pd.DataFrame:
        """The markers that have that field, in reading order: citing, cited (or OUTSIDE), and their place."""
        mentions = self._links("mentions", ["top_section", "sentence", "enumeration", "context"], having)
        headings = self._top_sections()[["citing", "top_section", "heading"]]
        return self._known_links(mentions).merge(headings, how="left")

    def _known_links(self, links: pd.DataFrame) -> pd.DataFrame:
        """Return the links without those of texts that were revised after this view's month."""
        return links[self.papers.text_known.to_numpy()[links.citing] <= self.until]

    def headings(self) -> list[list[str]]:
        """By row, those of the sections that `texts` gives."""
        tops = self._top_sections(appendices=False)
        headings: list[list[str]] = [[] for _ in range(len(self))]
        for row, heading in zip(tops.citing.tolist(), tops.heading.tolist(), strict=True):
            headings[row].append(heading)
        return headings

    def _top_sections(self, appendices: bool = True) -> pd.DataFrame:
        columns = ["paper_id", "top_section", "heading", "appendix"]
        sections = pd.read_parquet(self.folder / "sections.parquet", columns=columns)
        tops = sections[appendices | ~sections.appendix].drop_duplicates(["paper_id", "top_section"])
        return tops.assign(citing=self.rows(tops.paper_id)).query(f"citing != {OUTSIDE}")

    def _links(self, name: str, columns: list[str], having: str | None = None) -> pd.DataFrame:
        file, parts = pq.ParquetFile(self.folder / f"{name}.parquet"), []
        for group in range(file.num_row_groups):
            table = file.read_row_group(group, ["paper_id", "cited_id", *columns], use_threads=False)
            parts.append(table.filter(table[having].is_valid()) if having else table)
        table = pa.concat_tables(parts)
        citing, cited = (_rows(self.papers, table[name]) for name in ("paper_id", "cited_id"))
        order = np.argsort(citing, kind="stable")[np.sum(citing == OUTSIDE) :]
        links = pa.table({"citing": citing, "cited": cited} | {name: table[name] for name in columns})
        return links.to_pandas().take(order).reset_index(drop=True)

    def texts(self, masked: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Stream (row, pieces), in no set order.

        The pieces are the title, the abstract, then the heading and the text of each top-level section.
        Appendices are left out.
        """
        front = pq.read_table(self.folder / "papers.parquet", columns=["title", "abstract"])
        waiting = {paper_id: row for row, paper_id in enumerate(self.papers.paper_id)}

        def start(row: int) -> list[str]:
            return [front["title"][row].as_py(), front["abstract"][row].as_py()]

        columns = ["paper_id", "top_section", "heading", "appendix", "masked_text" if masked else "text"]
        batches = pq.ParquetFile(self.folder / "sections.parquet").iter_batches(2048, columns=columns)
        for paper_id, body in bodies(batches, masked):
            if (row := waiting.pop(paper_id, None)) is not None:
                yield row, start(row) + body
        yield from ((row, start(row)) for row in waiting.values())

    @property
    def identity(self) -> str:
        """Of the papers and their order. Whatever names papers by row holds only while it stays the same."""
        return paper_ids_fingerprint(self.papers.paper_id)


def _rows(papers: pd.DataFrame, paper_ids: Any) -> np.ndarray:
    wanted = paper_ids if isinstance(paper_ids, pa.ChunkedArray) else pa.array(paper_ids, pa.large_string())
    return np.asarray(pc.index_in(wanted, pa.array(papers.paper_id)).fill_null(OUTSIDE), np.int64)


def paper_ids_fingerprint(paper_ids: pd.Series) -> str:
    return fingerprint("\n".join(paper_ids.tolist()))


def bodies(sections: Iterable[pa.RecordBatch], masked: bool) -> Iterator[tuple[str, list[str]]]:
    """From a sections table, each paper's id with the heading and the text of each top-level section."""
    columns = ["paper_id", "top_section", "heading", "masked_text" if masked else "text"]
    kept = (batch.filter(pc.invert(batch["appendix"])).select(columns) for batch in sections)
    rows = (row for batch in kept for row in zip(*batch.to_pydict().values(), strict=True))
    for paper_id, own in groupby(rows, itemgetter(0)):
        pieces = []
        for _, parts in groupby(own, itemgetter(1)):
            heading, *rest = (text for part in parts for text in part[2:])
            pieces += [heading, "\n".join(filter(None, rest))]
        yield paper_id, pieces


def check_format(folder: Path) -> None:
    if (version := read_summary(folder)["format_version"]) > FORMAT_VERSION:
        raise CitelensError(f"{folder} was written by a later citelens (format {version}). Upgrade it.")


def read_summary(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "summary.json").read_text())


def _month_numbers(spelled: pd.Series) -> np.ndarray:
    distinct, spellings = pd.factorize(spelled, use_na_sentinel=False)
    numbers = [parse_month(text) if isinstance(text, str) else UNKNOWN for text in spellings]
    return np.array(numbers, np.int64)[distinct]


def _dated(table: pd.DataFrame) -> pd.DataFrame:
    month = _month_numbers(table.month)
    december = (12 * table.year + 11).fillna(UNKNOWN).to_numpy(np.int64)
    return table.assign(month=month, known=np.minimum(month, december))
