"""First-year citation counts, and their imputation for papers that are not yet a year old."""

import numpy as np

from citelens.config.forecast import Imputation
from citelens.corpus.view import Corpus
from citelens.text.months import UNKNOWN

YEAR = 12
RATIO_PERCENTILE = 90
MAX_YEAR_ONLY_SHARE = 0.5  # up to which the citations with a month can stand in for the others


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
    cited, months, known, years = (
        view.citations[name].to_numpy() for name in ("cited", "month", "known", "year")
    )
    published, counts = view.papers.month.to_numpy()[cited], np.zeros((len(view), YEAR + 1))

    dated = (months != UNKNOWN) & (months >= published) & (months <= published + YEAR)
    # The running year's citations without a month are not known yet, so those with one stand in for them.
    running = months[dated] > last_december(view.until)
    weights = np.where(running, 1 / (1 - min(year_only_share(view, view.until), MAX_YEAR_ONLY_SHARE)), 1)
    np.add.at(counts, (cited[dated], np.minimum(known - published, YEAR)[dated]), weights)

    # A citation that is dated only by year is spread evenly over that year's months from the paper's on.
    yearly = (months == UNKNOWN) & (known != UNKNOWN) & (published != UNKNOWN)
    january = YEAR * years[yearly].astype(int) - published[yearly]
    first, last = np.maximum(january, 0), january + YEAR - 1
    for age in range(YEAR + 1):
        possible = (first <= age) & (age <= last)
        counts[:, age] += np.bincount(cited[yearly][possible], 1 / (last - first + 1)[possible], len(view))
    return np.floor(counts.cumsum(axis=1) + 0.5).astype(np.int64)


def complete(so_far: np.ndarray, old_so_far: np.ndarray, old_final: np.ndarray) -> np.ndarray:
    """Estimate c(12) from c(m), given c(m) and c(12) of papers that are at least a year old."""
    if old_so_far.any():
        estimate = so_far * old_final.mean() / old_so_far.mean()
    else:
        estimate = so_far + old_final.mean()
    # Where the percentile is 0, the ratio would give every uncited paper a 0; the cases know better.
    threshold = max(1, np.percentile(old_so_far, RATIO_PERCENTILE))
    for count in np.intersect1d(so_far[so_far < threshold], old_so_far):
        estimate[so_far == count] = np.median(old_final[old_so_far == count])
    return estimate.round()


def impute(counts: np.ndarray, ages: np.ndarray, mode: Imputation) -> np.ndarray:
    """Each paper's c(12), or NaN for a paper that the mode leaves out."""
    final = counts[:, YEAR].astype(float)
    old = ages >= YEAR
    if mode == "not_use":
        final[~old] = np.nan
    elif mode == "complement":
        # The authors' code also learns from the young papers, and so from citations after the test month.
        for age in np.unique(ages[~old]):
            final[ages == age] = complete(counts[ages == age, age], counts[old, age], counts[old, YEAR])
    return final
