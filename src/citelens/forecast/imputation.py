"""First-year citation counts, and their imputation for papers that are not yet a year old."""

import numpy as np

from citelens.config.forecast import Imputation
from citelens.corpus.view import Corpus
from citelens.months import UNKNOWN

YEAR = 12
RATIO_PERCENTILE = 90


def cumulative_counts(view: Corpus) -> np.ndarray:
    """[paper, m]: the citations in the view from the paper's month to m months later, both ends included."""
    citations = view.citations[view.citations.month != UNKNOWN]
    cited = citations.cited.to_numpy()
    delay = citations.month.to_numpy() - view.papers.month.to_numpy()[cited]
    inside = (delay >= 0) & (delay <= YEAR)
    counts = np.zeros((len(view), YEAR + 1), np.int64)
    np.add.at(counts, (cited[inside], delay[inside]), 1)
    return counts.cumsum(axis=1)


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
