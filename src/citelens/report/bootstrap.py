"""Percentile bootstrap intervals. Every method of a table meets the same resamples."""

import numpy as np

RESAMPLES = 1000


def resamples(size: int) -> np.ndarray:
    return np.random.default_rng(0).integers(size, size=(RESAMPLES, size))


def interval(values: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)
