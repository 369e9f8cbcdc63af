"""Where a corpus ends in time. A few stray later dates do not move that end."""

import numpy as np

from citelens.text.months import UNKNOWN

STRAY_RATE = 0.1  # of the usual monthly rate
STRAY_SHARE, STRAY_COUNT = 0.05, 3  # strays are at most this share of all dates, or this many
USUAL_MONTHS = 12


def last_regular_month(months: np.ndarray) -> int:
    """Return the last month of the regular flow of papers or citations, or 0 if none has a month.

    The dates after a month are strays if they are few, if they come at under a tenth of the rate of the year
    up to that month, and if none of their months is half as full as a usual one.
    """
    distinct, counts = np.unique(months[months != UNKNOWN], return_counts=True)
    later = counts.sum() - counts.cumsum()
    for end in np.flatnonzero(later <= max(STRAY_COUNT, STRAY_SHARE * counts.sum())):
        recent = counts[: end + 1][distinct[: end + 1] > distinct[end] - USUAL_MONTHS]
        tail, elapsed = counts[end + 1 :], distinct[end + 1 :] - distinct[end]
        sparse = tail.cumsum() < STRAY_RATE * recent.sum() / USUAL_MONTHS * elapsed
        if sparse.all() and (tail <= max(2, np.median(recent) / 2)).all():
            return int(distinct[end])
    return 0
