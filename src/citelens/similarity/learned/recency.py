"""Compute ages and recency weights for the reranker's features.

A month is an integer, 12 * year + month - 1, and UNKNOWN is later than any real one. A span to or from an
unknown month is NaN, never a number. A corpus's "last regular month" ends its steady flow of papers; the few
dates after it are outliers.
"""

import numpy as np

from citelens.corpus.period import last_regular_month
from citelens.text.matrices import Matrix, row_indices
from citelens.text.months import UNKNOWN

QUESTION_DELAY_MONTHS = 3  # A user's question is taken to be asked this long after the corpus ends.
DECAY_MONTHS = 9  # A citation's weight falls to 1/e over this span.
MAX_SPAN_MONTHS = 360  # Longer spans are clipped.


def last_month(months: np.ndarray) -> int:
    """Return the corpus's last regular month, or UNKNOWN if no paper is dated."""
    return last_regular_month(months) or UNKNOWN


def question_month(months: np.ndarray) -> int:
    """Return the month in which a question to this corpus is taken to be asked."""
    return min(last_month(months) + QUESTION_DELAY_MONTHS, UNKNOWN)


def without_late_outliers(months: np.ndarray) -> np.ndarray:
    """Return the months with those after the last regular one as unknown, so that no age is negative."""
    return np.where(months > last_month(months), UNKNOWN, months)


def months_between(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    """Return the signed number of months, or NaN where either month is unknown."""
    is_known = (earlier != UNKNOWN) & (later != UNKNOWN)
    return np.where(is_known, np.clip(later - earlier, -MAX_SPAN_MONTHS, MAX_SPAN_MONTHS), np.nan)


def recency_weights(citing_months: np.ndarray, query_months: np.ndarray) -> np.ndarray:
    """Return [citation, query month] weights that decay with time. An undated citation gets their mean."""
    distinct, inverse = np.unique(citing_months, return_inverse=True)
    spans = np.abs(months_between(distinct[:, None], query_months))
    weights = np.exp(-spans / DECAY_MONTHS, dtype=np.float32)[inverse]
    is_dated = citing_months != UNKNOWN
    if is_dated.any() and not is_dated.all():
        weights[~is_dated] = weights[is_dated].mean(0)
    return weights


def recency_of_entries(matrix: Matrix, citing_months: np.ndarray, query_months: np.ndarray) -> np.ndarray:
    """Return `recency_weights` for each stored value of a sparse [query, citation] matrix."""
    months, month_of_query = np.unique(query_months, return_inverse=True)
    return recency_weights(citing_months, months)[matrix.indices, month_of_query[row_indices(matrix)]]
