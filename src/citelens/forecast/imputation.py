"""Count each paper's first-year citations, and impute the count for papers that are not yet a year old.

These counts are the forecasters' labels. c(m) is a paper's number of citations at the age of m months, so
c(12) is its first-year count. Months are integers (12 * year + month - 1), and `UNKNOWN` stands for a missing
one. A *view* is the corpus as it was known in the month `view.until`. A citation's `known` is the month by
which it had surely been made, which is December if it is dated only by year.
"""

import numpy as np

from citelens.config.forecast import Imputation
from citelens.corpus.view import Corpus
from citelens.text.months import UNKNOWN

YEAR = 12  # months
RATIO_PERCENTILE = 90  # From this percentile of the old papers' counts on, a count is imputed by a ratio.
# Up to this share of citations may be dated only by year, for those with a month to stand in for them.
MAX_YEAR_ONLY_SHARE = 0.5


def last_december(month: int) -> int:
    """Return the last December up to and including this month."""
    return month - (month + 1) % YEAR


def year_only_share(corpus: Corpus, month: int) -> float:
    """Return the share of citations that are dated only by year, in the last whole year up to this month."""
    citations = corpus.citations
    in_year = citations.year.to_numpy() == last_december(month) // YEAR
    months = citations.month.to_numpy()[in_year & (citations.known.to_numpy() <= month)]
    return float(np.mean(months == UNKNOWN)) if len(months) else 0.0


def cumulative_counts(view: Corpus) -> np.ndarray:
    """Return each paper's first-year citations that were known by each age, as [paper, age in months].

    The first year runs from the paper's month to 12 months later, both included. The last column has all its
    citations that the view knows, also those that a later revision of the citing text made.
    """
    citations = view.citations
    cited = citations.cited.to_numpy()
    months = citations.month.to_numpy()
    known = citations.known.to_numpy()
    published = view.papers.month.to_numpy()[cited]
    gains = np.zeros((len(view), YEAR + 1))  # [paper, age]: the citations that became known at that age

    in_first_year = (months != UNKNOWN) & (months >= published) & (months <= published + YEAR)
    # The running year's citations without a month are not known yet, so those with one stand in for them.
    in_running_year = months[in_first_year] > last_december(view.until)
    missing_share = min(year_only_share(view, view.until), MAX_YEAR_ONLY_SHARE)
    weights = np.where(in_running_year, 1 / (1 - missing_share), 1)
    age_when_known = np.minimum(known - published, YEAR)
    np.add.at(gains, (cited[in_first_year], age_when_known[in_first_year]), weights)

    # A citation that is dated only by year is spread evenly over that year's months from the paper's on.
    year_only = (months == UNKNOWN) & (known != UNKNOWN) & (published != UNKNOWN)
    age_in_january = YEAR * citations.year.to_numpy()[year_only].astype(int) - published[year_only]
    first_age = np.maximum(age_in_january, 0)
    last_age = age_in_january + YEAR - 1
    n_possible_ages = last_age - first_age + 1
    for age in range(YEAR + 1):
        possible = (first_age <= age) & (age <= last_age)
        gains[:, age] += np.bincount(cited[year_only][possible], 1 / n_possible_ages[possible], len(view))
    return np.floor(gains.cumsum(axis=1) + 0.5).astype(np.int64)


def estimate_final_counts(so_far: np.ndarray, old_so_far: np.ndarray, old_final: np.ndarray) -> np.ndarray:
    """Estimate c(12) for papers of age m from their c(m), given c(m) and c(12) of papers over a year old.

    A common count takes the median c(12) of the old papers that had the same c(m). A high count, or one that
    no old paper had, is multiplied by the ratio of the old papers' mean c(12) to their mean c(m).
    """
    if old_so_far.any():
        estimate = so_far * old_final.mean() / old_so_far.mean()
    else:
        estimate = so_far + old_final.mean()
    # Even where the percentile is 0, uncited papers take the median, since the ratio would give them all 0.
    threshold = max(1, np.percentile(old_so_far, RATIO_PERCENTILE))
    for count in np.intersect1d(so_far[so_far < threshold], old_so_far):
        estimate[so_far == count] = np.median(old_final[old_so_far == count])
    return estimate.round()


def impute(counts: np.ndarray, ages: np.ndarray, mode: Imputation) -> np.ndarray:
    """Return each paper's c(12), given its age in months and `counts` as `cumulative_counts` gives them.

    For a paper under a year old, "complement" estimates it and "not_use" gives NaN. The other modes take the
    last column of `counts` as it is.
    """
    final = counts[:, YEAR].astype(float)
    is_old = ages >= YEAR
    if mode == "not_use":
        final[~is_old] = np.nan
    elif mode == "complement":
        # Only old papers are learned from. The published study's code also learns from the young ones, and so
        # from citations after the test month.
        for age in np.unique(ages[~is_old]):
            cohort = ages == age
            final[cohort] = estimate_final_counts(
                counts[cohort, age], counts[is_old, age], counts[is_old, YEAR]
            )
    return final
