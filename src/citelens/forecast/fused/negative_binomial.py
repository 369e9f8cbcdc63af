"""Turn a forecaster's score for a paper into a negative binomial distribution of its first-year citations."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betainc, expit

COVERAGE = 0.8  # This is the probability that a prediction interval aims to hold.
# Counts are binned: one by one at first, then in steps of 3%. A bin includes both its start and its end.
_BIN_ENDS = np.unique(np.geomspace(1, 10**6, 468).round().astype(int)) - 1
_BIN_STARTS = np.append(0, _BIN_ENDS[:-1] + 1)


class NegativeBinomial(NamedTuple):
    """A negative binomial regression of the count on the score, with a logistic one of being in the top.

    The mean count is exp(intercept + slope * score). The log odds of being in the most cited tenth of the
    paper's month are top_intercept + top_slope * score.
    """

    intercept: float
    slope: float
    shape: float  # The variance is mean + mean**2 / shape, so a smaller shape is wider.
    top_intercept: float
    top_slope: float

    def forecast(self, scores: np.ndarray) -> pd.DataFrame:
        """Return a line for each score, with the columns of `summarize_counts` and the `top_chance`."""
        table = summarize_counts(np.exp(self.intercept + self.slope * scores), self.shape)
        return table.assign(top_chance=expit(self.top_intercept + self.top_slope * scores))


def summarize_counts(
    means: np.ndarray, shapes: np.ndarray | float, so_far: np.ndarray | int = 0
) -> pd.DataFrame:
    """Return a line for each count that is the sum of `so_far` and a negative binomial variable.

    `prediction` is the mean of log(count + 1), and `expected` is the mean count. `low` and `high` are the
    ends of the prediction interval. Counts are whole numbers, so `high` is chosen to bring the interval's
    probability closest to COVERAGE.
    """
    shapes = np.reshape(shapes, (-1, 1))
    cdf = betainc(shapes, _BIN_ENDS + 1, shapes / (shapes + means[:, None]))  # [paper, bin]
    probabilities = np.diff(cdf, prepend=0)
    low_bins = np.minimum((cdf <= (1 - COVERAGE) / 2).sum(1), len(_BIN_ENDS) - 1)
    below_interval = np.take_along_axis(cdf - probabilities, low_bins[:, None], 1)
    coverages = cdf - below_interval  # [paper, bin]: that of an interval which ends with the bin
    high_bins = np.maximum(low_bins, np.abs(coverages - COVERAGE).argmin(1))
    log_counts = np.log1p(np.reshape(so_far, (-1, 1)) + (_BIN_STARTS + _BIN_ENDS) / 2)
    columns = {
        "prediction": (probabilities * log_counts).sum(1),
        "expected": so_far + means,
        "low": so_far + _BIN_STARTS[low_bins],
        "high": so_far + _BIN_ENDS[high_bins],
    }
    return pd.DataFrame(columns)
