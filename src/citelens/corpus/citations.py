"""The dated citations that labels are counted from."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date as calendar
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from citelens.corpus.catalogue import Catalogue
from citelens.corpus.schema import Row
from citelens.corpus.user_tables import read_table
from citelens.errors import CitelensError
from citelens.text.dates import date_text, read_dates
from citelens.text.identifiers import arxiv_month, canonical_id, refuse_rounded, restore_zeros
from citelens.text.months import UNKNOWN, DateRange, date_of

BEFORE_CITED = "dated before the cited paper"
MIN_SWAPPED_ROWS = 5


class Citation(NamedTuple):
    citing_id: str
    cited: Row | None
    date: DateRange


def rejection_reason(citation: Citation) -> str | None:
    """Why the citation cannot count, if it cannot."""
    if citation.cited is None:
        return "cited paper is not in the corpus"
    if citation.citing_id == citation.cited["paper_id"]:
        return "paper cites itself"
    if citation.date.latest < date_of(citation.cited).earliest:
        return BEFORE_CITED
    return None


def read_citations(path: Path, catalogue: Catalogue) -> Iterator[Citation]:
    """A row without a date takes the citing paper's, from the corpus or from its arXiv id."""
    needs = [{"citing"}, {"cited"}]
    spellings: dict[str, int] = {}
    ids: dict[str, dict[str, int]] = {"citing": {}, "cited": {}}
    for line, row in read_table(path, needs):
        spellings.setdefault(date_text(row), line)
        for column, lines in ids.items():
            lines.setdefault(row[column], line)
    for lines in ids.values():
        refuse_rounded(lines, catalogue.find, path)
    dates = read_dates(spellings, path)
    for _, row in read_table(path, needs):
        yield _citation(catalogue, [row["citing"]], catalogue.find_cell(row["cited"]), dates[date_text(row)])


def read_fetched(path: Path, catalogue: Catalogue) -> Iterator[Citation]:
    """The citations that a service gave."""
    papers = {paper["paper_id"]: paper for paper in catalogue.papers}
    for batch in pq.ParquetFile(path).iter_batches():
        for cited, when, citing in zip(*batch.to_pydict().values(), strict=True):
            date = DateRange.of(when) if "-" in when else DateRange.of(None, int(when or 0))
            yield _citation(catalogue, citing, papers[cited], date)


def _citation(catalogue: Catalogue, citing_ids: list[str], cited: Row | None, stated: DateRange) -> Citation:
    citing = next(filter(None, map(catalogue.find_cell, citing_ids)), None)
    citing_id = citing["paper_id"] if citing else restore_zeros(canonical_id(citing_ids[0]))
    own = date_of(citing) if citing else DateRange.of(arxiv_month(citing_id))
    sharper = stated.earliest <= own.earliest and own.latest <= stated.latest
    return Citation(citing_id, cited, own if sharper else stated)


def filter_citations(citations: Iterable[Citation]) -> tuple[list[Row], Counter[str]]:
    """The citations table's rows, each link once at its earliest date, and counts of what was dropped."""
    earliest: dict[tuple[str, str], DateRange] = {}
    dropped: Counter[str] = Counter()
    next_year = 12 * (calendar.today().year + 1) + 11
    for citation in citations:
        reason = (
            "dated years ahead" if next_year < citation.date.latest < UNKNOWN else rejection_reason(citation)
        )
        if reason:
            dropped[reason] += 1
        elif citation.cited:
            link = (citation.citing_id, citation.cited["paper_id"])
            if link in earliest:
                dropped["repeated"] += 1
            earliest[link] = min(earliest.get(link, citation.date), citation.date, key=lambda d: d.latest)
    rows = [
        {"citing_id": citing, "cited_id": cited, "month": date.month, "year": date.year}
        for (citing, cited), date in sorted(earliest.items())
    ]
    return rows, dropped


def check_usable(table: Path, usable: int, dropped: Counter[str]) -> None:
    """Stop the run if a citations table gives no citation, or if its columns are evidently swapped."""
    if dropped[BEFORE_CITED] > max(usable, MIN_SWAPPED_ROWS):
        raise CitelensError(
            f"Most rows of {table} are dated before the paper that they cite. Check the dates, and that the "
            "columns 'citing' and 'cited' are not swapped."
        )
    if not usable:
        causes = "; ".join(f"{reason}: {count:,}" for reason, count in dropped.most_common())
        raise CitelensError(
            f"{table} has no usable row ({causes or 'it is empty'}). Its 'cited' column must hold the ids, "
            "arXiv ids or DOIs of the folder's papers. Correct it, or remove it to count the papers' own "
            "references."
        )
