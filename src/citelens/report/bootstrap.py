"""Percentile bootstrap intervals for the report's tables.

The generator's seed is fixed, so all methods that are scored on the same items get the same resamples. The
difference or ratio of two methods' bootstrap distributions is therefore paired.
"""

import numpy as np
import pandas as pd

N_RESAMPLES = 1000


def resamples(size: int) -> np.ndarray:
    """Return indices that are drawn with replacement, as [resample, item]."""
    return np.random.default_rng(0).integers(size, size=(N_RESAMPLES, size))


def grouped_means(values: np.ndarray, groups: pd.Series) -> np.ndarray:
    """Return the bootstrap distribution of the values' mean, when whole groups are resampled."""
    group_of_value, distinct = pd.factorize(groups)
    sums, sizes = np.bincount(group_of_value, values), np.bincount(group_of_value)
    drawn = resamples(len(distinct))
    return sums[drawn].sum(-1) / sizes[drawn].sum(-1)


def interval(distribution: np.ndarray) -> tuple[float, float]:
    """Return the 95% percentile interval of a bootstrap distribution."""
    low, high = np.percentile(distribution, [2.5, 97.5])
    return float(low), float(high)
