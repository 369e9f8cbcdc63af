"""Choose the period of a digest, and find its papers.

Months are integers (12 * year + month - 1), and a paper's row is its position in the corpus.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from citelens.corpus.period import last_regular_month
from citelens.query.periods import ALL_TIME, describe_period, in_period
from citelens.text.months import UNKNOWN, DateRange, parse_month

MIN_DATED_SHARE = 0.5  # If fewer of a corpus's papers have a month, it has no newest month to speak of.
# A newest month with fewer papers than the first number gives a reader no choice, so the period takes in
# earlier months until it has the second.
MIN_PAPERS_TO_CHOOSE = 10
WIDENED_PAPERS = 100


class DigestPeriod(NamedTuple):
    """The papers that a digest chooses from, and the time as of which it chooses."""

    months: DateRange
    rows: np.ndarray
    until: int  # Nothing later than this month may be used. It is UNKNOWN for a digest as of today.
    words: str  # such as "Papers of 2021-04"


def choose_period(papers: pd.DataFrame, asked: DateRange | None, resume_from: int | None) -> DigestPeriod:
    """Return the period that was asked for, or else the months from `resume_from` on, or else the newest.

    Where the papers' dates allow no such choice, the period is all time, and its words say why.
    """
    if papers.year.isna().all() and papers.month.isna().all():
        return _all_papers(papers, "none has a date")
    if asked is not None:
        return _period(papers, asked, asked.latest)
    newest = newest_month(papers)
    if newest is None:
        return _all_papers(papers, "too few have a month")
    months = (
        DateRange(newest, newest) if resume_from is None else DateRange(min(resume_from, newest), UNKNOWN)
    )
    return _period(papers, months, UNKNOWN)


def widen_for_reader(papers: pd.DataFrame, period: DigestPeriod, own_rows: np.ndarray) -> DigestPeriod:
    """Return the period, or a longer one if it has few papers beside the reader's own."""
    if period.months == ALL_TIME or len(np.setdiff1d(period.rows, own_rows)) >= MIN_PAPERS_TO_CHOOSE:
        return period
    cause = "the newest month has few for this library"
    months = papers.month.iloc[np.setdiff1d(np.arange(len(papers)), own_rows)].dropna().sort_values()
    if len(months) <= WIDENED_PAPERS:
        return _all_papers(papers, cause)
    wider = _period(papers, DateRange(parse_month(months.iloc[-WIDENED_PAPERS]), UNKNOWN), UNKNOWN)
    return wider._replace(words=f"{wider.words} (since {cause})")


def _all_papers(papers: pd.DataFrame, cause: str) -> DigestPeriod:
    """Return the period that holds every paper, with words that give the cause."""
    return DigestPeriod(ALL_TIME, np.arange(len(papers)), UNKNOWN, f"All papers (since {cause})")


def newest_month(papers: pd.DataFrame) -> int | None:
    """Return the last month with its usual number of papers, or None if too few papers have a month."""
    codes, distinct = pd.factorize(papers.month.dropna())
    if len(codes) < MIN_DATED_SHARE * len(papers):
        return None
    return last_regular_month(np.array([*map(parse_month, distinct)])[codes])


def period_remarks(papers: pd.DataFrame, period: DigestPeriod) -> list[str]:
    """Return sentences on the papers that a period may seem to lack."""
    remarks = []
    if not len(period.rows) and papers.year.notna().any():
        remarks.append(f"The corpus has papers from {papers.year.min():.0f} to {papers.year.max():.0f}")
    years = papers.year.between(period.months.earliest // 12, period.months.latest // 12)
    is_unsure = (papers.month.isna() & (years | papers.year.isna())).to_numpy()
    if n_unsure := is_unsure.sum() - is_unsure[period.rows].sum():
        remarks.append(f"Papers whose dates are too rough for this period are left out: {n_unsure:,}")
    return remarks


def _period(papers: pd.DataFrame, months: DateRange, until: int) -> DigestPeriod:
    rows = np.flatnonzero(in_period(papers, months))
    return DigestPeriod(months, rows, until, f"Papers {describe_period(months)}".strip())
