"""Read, date and filter the citations from which the forecasts' labels are counted.

They come from the user's citations table, from a citation service, or from the papers' linked references.
A date is a `DateRange`, the first and last month in which something may have happened, where a month is the
integer `12 * year + month - 1`.
"""

import datetime
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from citelens.corpus.catalogue import Catalogue
from citelens.corpus.schema import Row
from citelens.corpus.user_tables import read_table
from citelens.errors import CitelensError
from citelens.text.dates import date_text, read_dates
from citelens.text.identifiers import arxiv_month, canonical_id, check_not_rounded, restore_zeros
from citelens.text.months import UNKNOWN, DateRange, date_of

BEFORE_CITED = "dated before the cited paper"
MIN_SWAPPED_ROWS = 5  # Up to this many rows dated too early do not suggest swapped columns.


class Citation(NamedTuple):
    """A dated link from any paper to a corpus paper. `cited` is None if the corpus lacks that paper."""

    citing_id: str
    cited: Row | None
    date: DateRange


def rejection_reason(citation: Citation) -> str | None:
    """Return why the citation cannot be counted, or None if it can."""
    if citation.cited is None:
        return "cited paper is not in the corpus"
    if citation.citing_id == citation.cited["paper_id"]:
        return "paper cites itself"
    if citation.date.latest < date_of(citation.cited).earliest:
        return BEFORE_CITED
    return None


def read_citations(path: Path, catalogue: Catalogue) -> Iterator[Citation]:
    """Yield the citations in a user's table, which has the columns `citing` and `cited`.

    A row without a date takes the citing paper's, from the corpus or from its arXiv id. The table is read
    twice, because the format of its dates and any rounding of its ids show only in a whole column.
    """
    required = [{"citing"}, {"cited"}]
    date_lines: dict[str, int] = {}  # These map each distinct cell to its first line, for error messages.
    id_lines: dict[str, dict[str, int]] = {"citing": {}, "cited": {}}
    for line, row in read_table(path, required):
        date_lines.setdefault(date_text(row), line)
        for column, lines in id_lines.items():
            lines.setdefault(row[column], line)
    for lines in id_lines.values():
        check_not_rounded(lines, catalogue.find, path)
    dates = read_dates(date_lines, path)
    for _, row in read_table(path, required):
        yield _citation(catalogue, [row["citing"]], catalogue.find_cell(row["cited"]), dates[date_text(row)])


def read_fetched(path: Path, catalogue: Catalogue) -> Iterator[Citation]:
    """Yield the citations that were fetched from a service. Their dates are "YYYY-MM", "YYYY" or empty."""
    papers = {paper["paper_id"]: paper for paper in catalogue.papers}
    for batch in pq.ParquetFile(path).iter_batches():
        for cited_id, text, citing_ids in zip(*batch.to_pydict().values(), strict=True):
            date = DateRange.of(text) if "-" in text else DateRange.of(None, int(text or 0))
            yield _citation(catalogue, citing_ids, papers[cited_id], date)


def _citation(catalogue: Catalogue, citing_ids: list[str], cited: Row | None, stated: DateRange) -> Citation:
    """Return a citation from the paper with these ids. Its date is that paper's, if within the stated one."""
    citing = next(filter(None, map(catalogue.find_cell, citing_ids)), None)
    if citing:
        citing_id = citing["paper_id"]
        paper_date = date_of(citing)
    else:
        citing_id = restore_zeros(canonical_id(citing_ids[0]))
        paper_date = DateRange.of(arxiv_month(citing_id))
    is_more_precise = stated.earliest <= paper_date.earliest and paper_date.latest <= stated.latest
    return Citation(citing_id, cited, paper_date if is_more_precise else stated)


def filter_citations(citations: Iterable[Citation]) -> tuple[list[Row], Counter[str]]:
    """Return table rows with each link once, at its earliest date, and the number dropped for each reason."""
    earliest: dict[tuple[str, str], DateRange] = {}
    dropped: Counter[str] = Counter()
    end_of_next_year = 12 * (datetime.date.today().year + 1) + 11
    for citation in citations:
        is_far_ahead = end_of_next_year < citation.date.latest < UNKNOWN
        reason = "dated years ahead" if is_far_ahead else rejection_reason(citation)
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


def check_usable(table: Path, n_usable: int, dropped: Counter[str]) -> None:
    """Stop the run if a citations table gives no citation, or if its columns are evidently swapped."""
    if dropped[BEFORE_CITED] > max(n_usable, MIN_SWAPPED_ROWS):
        raise CitelensError(
            f"Most rows of {table} are dated before the paper that they cite. Check the dates, and that the "
            "columns 'citing' and 'cited' are not swapped."
        )
    if not n_usable:
        causes = "; ".join(f"{reason}: {count:,}" for reason, count in dropped.most_common())
        raise CitelensError(
            f"{table} has no usable row ({causes or 'it is empty'}). Its 'cited' column must hold the ids, "
            "arXiv ids or DOIs of the folder's papers. Correct it, or remove it to count the references "
            "in the papers."
        )
