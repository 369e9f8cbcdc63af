"""Read a built corpus as it was known at the end of a given month, so that no model sees the future.

A corpus is a folder of Parquet tables: papers, sections, references, mentions and citations. Everything that
trains reads it through `Corpus.as_of`. These terms are used throughout:

- A *month* is the integer `12 * year + month - 1`. `UNKNOWN` is larger than any real month.
- A paper's *row* is its position in `Corpus.papers`. Papers are ordered by date, so an earlier view holds a
  prefix of them, and a paper has the same row in every view that holds it. `OUTSIDE` stands for any paper
  that is not in the view.
- A *reference* is an entry of a paper's reference list. It is *linked* if it was matched to a corpus paper.
- A *mention* is a citation marker in a paper's text, such as "[3]". An *enumeration* is a group of mentions
  side by side, such as "[3, 7, 9]".
- A *citation* is a dated link to a corpus paper, from inside or outside the corpus. Labels count citations.
"""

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

from citelens.corpus.schema import FORMAT_VERSION, read_columns
from citelens.errors import CitelensError
from citelens.io.fingerprints import fingerprint
from citelens.text.months import UNKNOWN, parse_month

OUTSIDE = -1  # The row of a paper that is not in the view. As an index, it would select the last paper.
SECTIONS_PER_BATCH = 2048


@dataclass(frozen=True)
class Corpus:
    """The papers and citations that were known at the end of the month `until`.

    Both frames are in memory and must not be modified. The methods read everything else from disk on each
    call. For example, this counts the citations that each paper had received by June 2020:

        view = Corpus.open(folder).as_of(parse_month("2020-06"))
        counts = np.bincount(view.citations.cited, minlength=len(view))

    Attributes:
        folder: The folder of the Parquet tables. The files hold all months, so reading them directly leaks.
        until: The last month of this view, or `UNKNOWN` for the whole corpus.
        papers: One line per paper, indexed by row, with these columns:

            - `paper_id`: its unique id.
            - `month`: the month in which it appeared, or `UNKNOWN` unless the month itself is known.
            - `year`: the year in which it appeared, or NaN.
            - `labelled`: whether its citations are known. If not, its count is missing, not zero.
            - `known`: the month by which it had surely appeared. That is `month`, or December for a paper
              that is dated only by year, or `UNKNOWN` for an undated one.
            - `text_known`: the month by which the stored text had appeared. It is later than `known` if the
              text is a revised version.

        citations: One line per pair of a citing and a cited paper, with these columns:

            - `citing`: the citing paper's row, or `OUTSIDE` if that paper is not in this view.
            - `cited`: the cited paper's row, which is always in this view.
            - `month`: the month of the citation, or `UNKNOWN` unless the month itself is known.
            - `year`: the year of the citation, or NaN.
            - `known`: the month by which it had surely been made, as for papers. A citation from a revised
              text keeps the citing paper's `month`, but is known only from that paper's `text_known`.
    """

    folder: Path
    until: int
    papers: pd.DataFrame
    citations: pd.DataFrame

    @classmethod
    def open(cls, folder: Path) -> "Corpus":
        """Open the whole corpus in the folder, including its undated papers and citations."""
        check_format(folder)
        columns = ["paper_id", "month", "year", "labelled", "text_month"]
        papers = read_columns(pq.ParquetFile(folder / "papers.parquet"), "papers", columns).to_pandas()
        papers = _with_integer_months(papers)
        revision_month = _parse_months(papers.pop("text_month"))
        is_revised = revision_month != UNKNOWN
        papers["text_known"] = np.where(is_revised, revision_month, papers.known)

        citations = _with_integer_months(pd.read_parquet(folder / "citations.parquet"))
        citing = _rows(papers, citations.citing_id)
        cited = _rows(papers, citations.cited_id)
        # The index OUTSIDE selects the appended 0, which delays no citation.
        not_before = np.append(np.where(is_revised, revision_month, 0), 0)
        known = np.maximum(citations.known, not_before[citing])
        citations = citations.assign(citing=citing, cited=cited, known=known)
        return cls(folder, UNKNOWN, papers, citations[["citing", "cited", "month", "year", "known"]])

    def __len__(self) -> int:
        """Return the number of papers in this view."""
        return len(self.papers)

    def as_of(self, month: int) -> "Corpus":
        """Return the view of what was surely known at the end of the month. A view can only be narrowed."""
        papers = self.papers[self.papers.known <= month]
        citations = self.citations[(self.citations.known <= month) & (self.citations.cited < len(papers))]
        citations = citations.assign(citing=citations.citing.where(citations.citing < len(papers), OUTSIDE))
        return replace(self, until=min(month, self.until), papers=papers, citations=citations)

    def rows(self, paper_ids: "pd.Series | list[str]") -> np.ndarray:
        """Return the row of each paper id, or `OUTSIDE` for an id that is not in this view."""
        return _rows(self.papers, paper_ids)

    def details(self, *columns: str) -> pd.DataFrame:
        """Return further columns of the papers in this view, indexed by row.

        The most useful are `title`, `abstract`, `authors` (a list of names), `arxiv`, `doi` and `version`.
        `schema.SCHEMAS["papers"]` has them all. Months among them are strings, as in "2020-06".
        """
        file = pq.ParquetFile(self.folder / "papers.parquet")
        return read_columns(file, "papers", list(columns)).to_pandas()[: len(self)]

    def bibliographies(self, *columns: str) -> pd.DataFrame:
        """Return every reference of the papers in this view, linked or not, ordered by citing row.

        The columns are the rows `citing` and `cited` (`OUTSIDE` if not linked to a paper in this view), and
        the entry's `title`, `year` and `arxiv` id, and then any further `columns` of the table.

        A reference list describes the citing paper, as its text does, so those of revised texts are included.
        It is evidence on the cited papers only from `text_known` on. Use `references` for that.
        """
        return self._read_links("references", ["title", "year", "arxiv", *columns])

    def references(self) -> pd.DataFrame:
        """Return the linked references, as the rows `citing` and `cited`, ordered by citing row.

        Those of texts that were revised after this view's month are left out. A pair occurs twice if a
        reference list names a paper twice.
        """
        links = self._read_links("references", [], "cited_id")
        return self._known_links(links[links.cited != OUTSIDE])

    def mentions(self, having: Literal["cited_id", "enumeration"]) -> pd.DataFrame:
        """Return the mentions that are linked ("cited_id"), or those in an enumeration ("enumeration").

        They are ordered by citing row, then in reading order, with each section's captions, tables and
        footnotes before its prose. Those of texts that were revised after this view's month are left out.
        Sections, sentences and enumerations count from 0 within a paper. The columns are:

        - `citing`: the row of the paper that holds the mention.
        - `cited`: the row of the paper that is mentioned, or `OUTSIDE`.
        - `top_section`, `heading`: the number and the heading of the top-level section that holds it.
        - `sentence`: the number of its sentence, or NaN in a caption, table or footnote.
        - `enumeration`: the number of its enumeration, or NaN if it stands alone.
        - `context`: its sentence, with the citation markers replaced by "[CITATION]".
        """
        mentions = self._read_links("mentions", ["top_section", "sentence", "enumeration", "context"], having)
        headings = self._top_sections()[["citing", "top_section", "heading"]]
        return self._known_links(mentions).merge(headings, how="left")

    def headings(self) -> list[list[str]]:
        """Return, for each row, the headings of the top-level sections that `texts` gives."""
        sections = self._top_sections(appendices=False)
        headings: list[list[str]] = [[] for _ in range(len(self))]
        for row, heading in zip(sections.citing.tolist(), sections.heading.tolist(), strict=True):
            headings[row].append(heading)
        return headings

    def texts(self, masked: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Yield each paper's row and the parts of its text, in no fixed order of papers.

        The parts are `[title, abstract, heading 1, text 1, heading 2, text 2, ...]`, with one heading and one
        text for each top-level section. Appendices are left out. With `masked`, the citation markers in the
        sections are replaced by "[CITATION]". The text is the stored version, even if `text_known` is later
        than this view's month.
        """
        front = pq.read_table(self.folder / "papers.parquet", columns=["title", "abstract"])
        remaining = {paper_id: row for row, paper_id in enumerate(self.papers.paper_id)}

        def title_and_abstract(row: int) -> list[str]:
            return [front["title"][row].as_py(), front["abstract"][row].as_py()]

        columns = ["paper_id", "top_section", "heading", "appendix", "masked_text" if masked else "text"]
        sections = pq.ParquetFile(self.folder / "sections.parquet")
        for paper_id, body in section_texts(
            sections.iter_batches(SECTIONS_PER_BATCH, columns=columns), masked
        ):
            row = remaining.pop(paper_id, None)
            if row is not None:
                yield row, title_and_abstract(row) + body
        for row in remaining.values():  # These papers have no sections.
            yield row, title_and_abstract(row)

    @property
    def identity(self) -> str:
        """Return a hash of the paper ids in order. Data stored by row is valid only while it is unchanged."""
        return paper_ids_fingerprint(self.papers.paper_id)

    def _known_links(self, links: pd.DataFrame) -> pd.DataFrame:
        """Return the links without those of texts that were revised after this view's month."""
        return links[self.papers.text_known.to_numpy()[links.citing] <= self.until]

    def _top_sections(self, appendices: bool = True) -> pd.DataFrame:
        """Return one line per top-level section in this view, with its paper's row as `citing`."""
        columns = ["paper_id", "top_section", "heading", "appendix"]
        sections = pd.read_parquet(self.folder / "sections.parquet", columns=columns)
        if not appendices:
            sections = sections[~sections.appendix]
        sections = sections.drop_duplicates(["paper_id", "top_section"])
        return sections.assign(citing=self.rows(sections.paper_id)).query(f"citing != {OUTSIDE}")

    def _read_links(self, name: str, columns: list[str], having: str | None = None) -> pd.DataFrame:
        """Read the references or mentions that this view's papers make, with rows in place of ids.

        With `having`, only the lines in which that column is not null are read.
        """
        file = pq.ParquetFile(self.folder / f"{name}.parquet")
        parts = []
        for group in range(file.num_row_groups):
            table = read_columns(file, name, ["paper_id", "cited_id", *columns], group)
            parts.append(table.filter(table[having].is_valid()) if having else table)
        table = pa.concat_tables(parts)
        citing = _rows(self.papers, table["paper_id"])
        cited = _rows(self.papers, table["cited_id"])
        n_outside = np.sum(citing == OUTSIDE)  # These sort first, and are dropped.
        order = np.argsort(citing, kind="stable")[n_outside:]
        links = pa.table({"citing": citing, "cited": cited} | {column: table[column] for column in columns})
        return links.to_pandas().take(order).reset_index(drop=True)


def paper_ids_fingerprint(paper_ids: pd.Series) -> str:
    """Return a hash of the paper ids and their order."""
    return fingerprint("\n".join(paper_ids.tolist()))


def section_texts(sections: Iterable[pa.RecordBatch], masked: bool) -> Iterator[tuple[str, list[str]]]:
    """Yield each paper's id and `[heading 1, text 1, heading 2, ...]` from batches of a sections table.

    A top-level section's text includes the headings and texts of its subsections. Appendices are left out.
    """
    columns = ["paper_id", "top_section", "heading", "masked_text" if masked else "text"]
    batches = (batch.filter(pc.invert(batch["appendix"])).select(columns) for batch in sections)
    lines = (line for batch in batches for line in zip(*batch.to_pydict().values(), strict=True))
    for paper_id, paper_sections in groupby(lines, itemgetter(0)):
        parts = []
        for _, subsections in groupby(paper_sections, itemgetter(1)):
            strings = []
            for _, _, heading, text in subsections:
                strings += [heading, text]
            top_heading, *rest = strings
            parts += [top_heading, "\n".join(filter(None, rest))]
        yield paper_id, parts


def check_format(folder: Path) -> None:
    """Raise an error if the corpus was written in a later format than this code can read."""
    version = read_summary(folder)["format_version"]
    if version > FORMAT_VERSION:
        raise CitelensError(f"{folder} was written by a later citelens (format {version}). Upgrade it.")


def read_summary(folder: Path) -> dict[str, Any]:
    """Return the corpus's format version and its counts of what was linked and dropped."""
    return json.loads((folder / "summary.json").read_text())


def _rows(papers: pd.DataFrame, paper_ids: Any) -> np.ndarray:
    """Return the position of each id in `papers`, or `OUTSIDE`."""
    wanted = paper_ids if isinstance(paper_ids, pa.ChunkedArray) else pa.array(paper_ids, pa.large_string())
    return np.asarray(pc.index_in(wanted, pa.array(papers.paper_id)).fill_null(OUTSIDE), np.int64)


def _parse_months(texts: pd.Series) -> np.ndarray:
    """Convert "YYYY-MM" strings to integer months, and missing values to `UNKNOWN`."""
    codes, distinct = pd.factorize(texts, use_na_sentinel=False)
    months = [parse_month(text) if isinstance(text, str) else UNKNOWN for text in distinct]
    return np.array(months, np.int64)[codes]


def _with_integer_months(table: pd.DataFrame) -> pd.DataFrame:
    """Make `month` an integer, and add `known`: that month, or else December of the year."""
    month = _parse_months(table.month)
    december = (12 * table.year + 11).fillna(UNKNOWN).to_numpy(np.int64)
    return table.assign(month=month, known=np.minimum(month, december))
