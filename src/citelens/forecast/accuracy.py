"""Measure how well an index's forecasts rank held-out papers, beside the mere number of their references.

The measure, rho, is the correlation of ranks within *cohorts*, which are papers of the same age. So neither
the field's growth nor the head start of older papers counts as skill. Intervals are 95% percentile bootstrap
intervals over the papers.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import bootstrap

MIN_TEST_PAPERS = 50  # With fewer, rho's interval is wider than 50 points.
N_RESAMPLES = 1000
RESAMPLES_PER_BATCH = 50  # This bounds the memory for a large year.


class Accuracy(NamedTuple):
    """The outcome of a test. An index stores it under its fields' names."""

    target: str  # the phrase for the citations that were ranked
    held_out: str  # the phrase for the test papers, such as "of 2018"
    n_papers: int
    rho: float
    low: float
    high: float
    baseline_rho: float | None  # that of the number of references, or None if too few papers state it
    falls_back: bool  # whether the model is clearly worse than that baseline


def measure_accuracy(
    scores: np.ndarray,
    n_references: np.ndarray,
    counts: np.ndarray,
    cohorts: np.ndarray,
    *,
    target: str,
    held_out: str,
) -> Accuracy | None:
    """Return the accuracy of the test papers' scores, or None if too few of them can be compared.

    `n_references` is NaN where it is unknown. The comparison with it uses only the other papers.
    """
    if n_comparable(counts, cohorts) < MIN_TEST_PAPERS:
        return None
    ranks = (_cohort_ranks(scores, cohorts), _cohort_ranks(counts, cohorts))
    low, high = _interval(_correlation, *ranks)
    known = ~np.isnan(n_references)
    baseline_rho = None
    falls_back = False
    if n_comparable(counts[known], cohorts[known]) >= MIN_TEST_PAPERS:
        baseline_rho = cohort_rho(n_references[known], counts[known], cohorts[known])
        is_worse = is_clearly_worse(scores[known], n_references[known], counts[known], cohorts[known])
        falls_back = is_worse and baseline_rho > 0
    rho = float(_correlation(*ranks))
    return Accuracy(target, held_out, len(scores), rho, low, high, baseline_rho, falls_back)


def cohort_rho(scores: np.ndarray, counts: np.ndarray, cohorts: np.ndarray) -> float:
    """Return the correlation of the scores' and the counts' ranks within cohorts."""
    return float(_correlation(_cohort_ranks(scores, cohorts), _cohort_ranks(counts, cohorts)))


def is_clearly_worse(scores: np.ndarray, rival: np.ndarray, counts: np.ndarray, cohorts: np.ndarray) -> bool:
    """Return whether the paired interval of the scores' rho minus the rival scores' lies wholly below 0."""

    def difference(first: np.ndarray, second: np.ndarray, true: np.ndarray, axis: int = -1) -> np.ndarray:
        return _correlation(first, true, axis) - _correlation(second, true, axis)

    _, high = _interval(difference, *(_cohort_ranks(values, cohorts) for values in (scores, rival, counts)))
    return high < 0


def n_comparable(counts: np.ndarray, cohorts: np.ndarray) -> int:
    """Return the number of papers in cohorts whose counts are not all the same."""
    return int((pd.Series(counts).groupby(cohorts).transform("nunique") > 1).sum())


def _cohort_ranks(values: np.ndarray, cohorts: np.ndarray) -> np.ndarray:
    """Return each value's mid-rank in its cohort, scaled to lie between -0.5 and 0.5."""
    by_cohort = pd.Series(values).groupby(cohorts)
    return ((by_cohort.rank() - 0.5) / by_cohort.transform("size") - 0.5).to_numpy()


def _correlation(first: np.ndarray, second: np.ndarray, axis: int = -1) -> np.ndarray:
    """Return the correlation of two centred variables, or 0 where one is constant."""
    norms = np.sqrt((first * first).sum(axis) * (second * second).sum(axis))
    return (first * second).sum(axis) / np.where(norms > 0, norms, 1)


def _interval(statistic: Callable[..., np.ndarray], *samples: np.ndarray) -> tuple[float, float]:
    """Return the interval of a statistic of the samples, each of which has one value for each paper."""
    result = bootstrap(
        samples,
        statistic,
        paired=True,
        n_resamples=N_RESAMPLES,
        batch=RESAMPLES_PER_BATCH,
        method="percentile",
        rng=np.random.default_rng(0),
    )
    return float(result.confidence_interval.low), float(result.confidence_interval.high)
