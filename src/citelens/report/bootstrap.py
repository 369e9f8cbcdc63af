"""Percentile bootstrap intervals for the report's tables, from SciPy.

The generator's seed is fixed, so all methods that are scored on the same items get the same resamples. The
difference or ratio of two methods' bootstrap distributions is therefore paired. That is why drawing a
distribution and taking its interval are separate steps here.
"""

from collections.abc import Callable
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy import stats

N_RESAMPLES = 1000


def bootstrap_distribution(statistic: Callable[[np.ndarray], np.ndarray], n_items: int) -> np.ndarray:
    """Return a statistic's value in each resample of the items.

    `statistic` maps the drawn items' indices, [resample, item], to an array whose last axis is the resample.
    """
    if n_items == 1:  # SciPy refuses a single item, which every resample would draw.
        return statistic(np.zeros((N_RESAMPLES, 1), int))
    result = stats.bootstrap(
        (np.arange(n_items),),
        lambda drawn, axis: statistic(drawn),
        n_resamples=N_RESAMPLES,
        method="percentile",
        rng=np.random.default_rng(0),
    )
    return result.bootstrap_distribution


def resampled_means(values: np.ndarray) -> np.ndarray:
    """Return the bootstrap distribution of the values' mean."""
    return bootstrap_distribution(lambda drawn: values[drawn].mean(-1), len(values))


def grouped_means(values: np.ndarray, groups: pd.Series) -> np.ndarray:
    """Return the bootstrap distribution of the values' mean, when whole groups are resampled."""
    group_of_value, distinct = pd.factorize(groups)
    sums, sizes = np.bincount(group_of_value, values), np.bincount(group_of_value)
    return bootstrap_distribution(lambda drawn: sums[drawn].sum(-1) / sizes[drawn].sum(-1), len(distinct))


def interval(distribution: np.ndarray) -> tuple[float, float]:
    """Return the 95% percentile interval of a bootstrap distribution."""
    # Given an earlier result and no further resamples, SciPy uses neither the data nor the statistic.
    earlier = SimpleNamespace(bootstrap_distribution=distribution)
    result = stats.bootstrap(
        (distribution,), np.mean, n_resamples=0, bootstrap_result=earlier, method="percentile"
    )
    return float(result.confidence_interval.low), float(result.confidence_interval.high)
