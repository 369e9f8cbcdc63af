"""Time as the reranker sees it. A span to or from an unknown month is NaN, never a number."""

import numpy as np

from citelens.corpus.period import last_regular_month
from citelens.text.months import UNKNOWN

AHEAD = 3  # months after the corpus's end in which a question is taken to be asked
FADING = 9  # months, over which a citation's weight falls to 1/e
MAX_MONTHS = 360


def last_month(months: np.ndarray) -> int:
    """Return the corpus's last regular month, or UNKNOWN if no paper is dated."""
    return last_regular_month(months) or UNKNOWN


def question_month(months: np.ndarray) -> int:
    """Return the month in which a question to this corpus is taken to be asked."""
    return min(last_month(months) + AHEAD, UNKNOWN)


def without_strays(months: np.ndarray) -> np.ndarray:
    """Return the months with those after the last regular one as unknown, so that no age is negative."""
    return np.where(months > last_month(months), UNKNOWN, months)


def months_between(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    """Return the signed number of months, or NaN where either month is unknown."""
    is_known = (earlier != UNKNOWN) & (later != UNKNOWN)
    return np.where(is_known, np.clip(later - earlier, -MAX_MONTHS, MAX_MONTHS), np.nan)


def recency_weights(citing_months: np.ndarray, asked_months: np.ndarray) -> np.ndarray:
    """Return [citation, asked month] weights that fade with time. An undated citation has the mean weight."""
    distinct, which = np.unique(citing_months, return_inverse=True)
    apart = np.abs(months_between(distinct[:, None], asked_months))
    weights = np.exp(-apart / FADING, dtype=np.float32)[which]
    is_dated = citing_months != UNKNOWN
    if is_dated.any() and not is_dated.all():
        weights[~is_dated] = weights[is_dated].mean(0)
    return weights
