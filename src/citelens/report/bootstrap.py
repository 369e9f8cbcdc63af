"""Percentile bootstrap intervals. Every method of a table meets the same resamples."""

import numpy as np
import pandas as pd

RESAMPLES = 1000


def resamples(size: int) -> np.ndarray:
    return np.random.default_rng(0).integers(size, size=(RESAMPLES, size))


def grouped_means(values: np.ndarray, groups: pd.Series) -> np.ndarray:
    """The mean of the values in each resample of whole groups."""
    group, distinct = pd.factorize(groups)
    picks = resamples(len(distinct))
    return np.bincount(group, values)[picks].sum(1) / np.bincount(group)[picks].sum(1)


def interval(values: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)
