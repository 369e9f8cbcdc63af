"""Find the month in which a corpus ends, so that a few outliers with later dates do not move that end.

A month is the integer `12 * year + month - 1`.
"""

import numpy as np

from citelens.text.months import UNKNOWN

MAX_OUTLIER_RATE = 0.1  # This is a share of the recent monthly rate.
MAX_OUTLIER_SHARE = 0.05  # Outliers are at most this share of all dates.
MAX_OUTLIER_COUNT = 3  # This many are allowed even if they are a larger share.
RECENT_MONTHS = 12


def last_regular_month(months: np.ndarray) -> int:
    """Return the last month of the regular flow of papers or citations, or 0 if none has a month.

    The dates after a month are outliers if they are few, if they come at under a tenth of the rate of the
    year up to that month, and if none of their months is more than half as full as a usual one.
    """
    distinct, counts = np.unique(months[months != UNKNOWN], return_counts=True)
    n_later = counts.sum() - counts.cumsum()
    for end in np.flatnonzero(n_later <= max(MAX_OUTLIER_COUNT, MAX_OUTLIER_SHARE * counts.sum())):
        is_recent = distinct[: end + 1] > distinct[end] - RECENT_MONTHS
        recent_counts = counts[: end + 1][is_recent]
        later_counts = counts[end + 1 :]
        months_elapsed = distinct[end + 1 :] - distinct[end]
        allowed = MAX_OUTLIER_RATE * recent_counts.sum() / RECENT_MONTHS * months_elapsed
        is_sparse = (later_counts.cumsum() < allowed).all()
        if is_sparse and (later_counts <= max(2, np.median(recent_counts) / 2)).all():
            return int(distinct[end])
    return 0
