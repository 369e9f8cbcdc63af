"""Read a corpus's citation totals, and compare each with those of papers of like age.

A paper's *age* is the number of months from its appearance to the count of its total. Months are integers
(12 * year + month - 1). A paper that is known only by its year is placed in the middle of that year.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from citelens.corpus.period import last_regular_month
from citelens.corpus.view import Corpus
from citelens.forecast.imputation import YEAR
from citelens.text.months import UNKNOWN, parse_month

MID_YEAR = 5.5  # months after January
LIKE_AGE = 0.1  # Papers are of like age if their ages differ by at most this share.
MIN_LIKE_PAPERS = 20  # Where that leaves fewer papers, the nearest in age are added.
HALF_RELIABLE_COUNT = 2  # Where papers of like age average this many citations, a label is about half noise.
FIRST_YEAR_AGES = (6.5, 18.5)  # A count at such an age tells of the first year. Each paper has one December.
MAX_YEARLY_AGE = 5 * YEAR  # Databases list counts by year only for the last years.
NEWEST_MONTHS = 3
# The totals are about as old as the newest papers if those have at most this share of the citations of papers
# that are a year older. A lag of three months gives about this share.
MAX_NEWEST_SHARE = 0.15


class Totals(NamedTuple):
    """The citation totals of a corpus's papers, by row."""

    counts: np.ndarray  # NaN for a paper that has no total or no date
    appeared: np.ndarray  # the month, which is fractional if only the year is known, or NaN
    counted: np.ndarray  # the month of the count, as stated or inferred
    is_date_stated: np.ndarray
    is_inference_sound: bool  # If not, the totals without a date may have been counted any time later.

    @property
    def ages(self) -> np.ndarray:
        """Return each paper's age. One whose issue is dated after the count has the age 0."""
        return np.maximum(self.counted - self.appeared, 0)

    @property
    def rows(self) -> np.ndarray:
        """Return the rows of the papers that can be learned from."""
        return np.flatnonzero(~np.isnan(self.counts))


class Labels(NamedTuple):
    """What a regression learns from some papers' totals."""

    normal_scores: np.ndarray  # the normal quantile of the total's rank among papers of like age
    reliability: np.ndarray  # from 0 to 1. It is low for papers that have had no time to be cited.
    log_spread: np.ndarray  # the standard deviation of log(total + 1) among papers of like age


class Observations(NamedTuple):
    """Counts of citations that were taken when their papers were about a year old."""

    rows: np.ndarray
    counts: np.ndarray
    ages: np.ndarray


def appearance_months(months: np.ndarray, years: np.ndarray) -> np.ndarray:
    """Return each paper's month or, if that is UNKNOWN, the middle of its year. No year gives NaN."""
    return np.where(months != UNKNOWN, months, YEAR * years + MID_YEAR)


def read_totals(corpus: Corpus) -> Totals:
    """Return the corpus's totals. Those without a date get that of the newest of their papers."""
    papers = corpus.details("cited_by", "cited_by_date", "cited_by_year")
    months = corpus.papers.month.to_numpy()
    appeared = appearance_months(months, corpus.papers.year.to_numpy(float))
    yearly_sums = [sum(by_year.values()) if by_year else np.nan for by_year in _yearly_counts(papers)]
    counts = papers.cited_by.to_numpy(float, na_value=np.nan)
    counts = np.where(np.isnan(counts), yearly_sums, counts)
    counts[np.isnan(appeared)] = np.nan

    counted = np.array([parse_month(day) if isinstance(day, str) else np.nan for day in papers.cited_by_date])
    is_date_stated = ~np.isnan(counted)
    undated = ~is_date_stated & ~np.isnan(counts)
    is_inference_sound = True
    if undated.any():
        newest = _newest_month(months[undated], appeared[undated])
        counted[undated] = newest
        is_inference_sound = _are_newest_uncited(newest - months[undated], counts[undated])
    return Totals(counts, appeared, counted, is_date_stated, is_inference_sound)


def _newest_month(months: np.ndarray, appeared: np.ndarray) -> int:
    """Return the month in which the papers end, apart from a few that are dated far ahead."""
    if np.mean(months != UNKNOWN) >= 1 / 2:
        return last_regular_month(months)
    return last_regular_month(np.ceil(appeared).astype(int))


def _are_newest_uncited(ages: np.ndarray, counts: np.ndarray) -> bool:
    """Return whether the newest papers have as few citations as if they were counted at once."""
    newest = counts[(ages >= 0) & (ages < NEWEST_MONTHS)]
    year_older = counts[(ages >= YEAR - NEWEST_MONTHS) & (ages <= YEAR + NEWEST_MONTHS)]
    return bool(len(newest) and len(year_older) and newest.mean() <= MAX_NEWEST_SHARE * year_older.mean())


def _yearly_counts(papers: pd.DataFrame) -> list[dict[int, int]]:
    """Return each paper's citations by calendar year, from its `cited_by_year`."""
    return [
        {} if entries is None else {entry["year"]: entry["count"] for entry in entries}
        for entries in papers.cited_by_year
    ]


def make_labels(counts: np.ndarray, ages: np.ndarray) -> Labels:
    """Return the papers' labels, in which each is compared only with the others that are given."""
    labels = Labels(*np.zeros((3, len(counts))))
    n_nearest = min(MIN_LIKE_PAPERS, len(ages))
    for age in np.unique(ages):
        gaps = np.abs(ages - age)
        max_gap = max(LIKE_AGE * age, np.partition(gaps, n_nearest - 1)[n_nearest - 1])
        peers = np.sort(counts[gaps <= max_gap])
        cohort = ages == age
        tie_mean = _normal_scores(peers, peers).mean()  # Many ties at zero would shift a cohort's mean.
        labels.normal_scores[cohort] = _normal_scores(counts[cohort], peers) - tie_mean
        labels.reliability[cohort] = peers.mean() / (peers.mean() + HALF_RELIABLE_COUNT)
        labels.log_spread[cohort] = np.log1p(peers).std()
    return labels


def _normal_scores(counts: np.ndarray, peers: np.ndarray) -> np.ndarray:
    """Return the normal quantiles of the counts' mid-ranks among the sorted `peers`, which include them."""
    mid_ranks = (np.searchsorted(peers, counts, "left") + np.searchsorted(peers, counts, "right")) / 2
    return ndtri(mid_ranks / len(peers))


def first_year_observations(corpus: Corpus, totals: Totals) -> Observations:
    """Return each paper's count at the age of about a year, for the papers that have one.

    That is its total, if it was of that age when counted. Or else it is the sum of its counts by year, up to
    the December in which it was.
    """
    youngest, oldest = FIRST_YEAR_AGES
    counts = totals.counts.copy()
    ages = np.where(totals.is_date_stated | totals.is_inference_sound, totals.ages, np.nan)
    is_observed = ~np.isnan(counts) & (ages >= youngest) & (ages < oldest)

    yearly = _yearly_counts(corpus.details("cited_by_year"))
    has_yearly = np.array(list(map(bool, yearly)), bool)
    if has_yearly.any():
        # An uncited paper has no years to list. Leaving it out would bias the counts upwards, and so would
        # keeping all of them, if only some of the corpus's sources give counts by year.
        is_cited = totals.counts > 0
        uncited = np.flatnonzero((totals.counts == 0) & ~has_yearly)
        n_kept = round(len(uncited) * has_yearly[is_cited].sum() / max(1, is_cited.sum()))
        has_yearly[np.random.default_rng(0).permutation(uncited)[:n_kept]] = True
        last_years = np.ceil((totals.appeared + youngest - (YEAR - 1)) / YEAR)
        decembers = YEAR * last_years + YEAR - 1
        is_complete = (decembers < totals.counted) & (totals.ages <= MAX_YEARLY_AGE)
        for row in np.flatnonzero(has_yearly & is_complete & ~is_observed & ~np.isnan(counts)):
            counts[row] = sum(count for year, count in yearly[row].items() if year <= last_years[row])
            ages[row] = decembers[row] - totals.appeared[row]
            is_observed[row] = True
    return Observations(np.flatnonzero(is_observed), counts[is_observed], ages[is_observed])
