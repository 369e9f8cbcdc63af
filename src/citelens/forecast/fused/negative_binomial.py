"""From a score to a distribution of first-year citations: a negative binomial."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betainc, expit

COVERAGE = 0.8
# Counts are binned: one by one at first, then in steps of 3%. A bin ends with its edge.
EDGES = np.unique(np.geomspace(1, 10**6, 468).round().astype(int)) - 1
_STARTS = np.append(0, EDGES[:-1] + 1)


class NegativeBinomial(NamedTuple):
    level: float  # the log of the mean count at a score of 0
    slope: float
    shape: float  # the smaller, the wider
    top_level: float  # the same for the log odds of being in the month's top tenth
    top_slope: float

    def forecast(self, scores: np.ndarray) -> pd.DataFrame:
        """Counts are whole, so the interval is the one whose mass is closest to COVERAGE."""
        means = np.exp(self.level + self.slope * scores)
        cumulative = betainc(
            self.shape, EDGES + 1, self.shape / (self.shape + means[:, None])
        )  # [paper, bin]
        masses = np.diff(cumulative, prepend=0)
        low = np.minimum((cumulative <= (1 - COVERAGE) / 2).sum(1), len(EDGES) - 1)
        inside = cumulative - np.take_along_axis(cumulative - masses, low[:, None], 1)
        high = np.maximum(low, np.abs(inside - COVERAGE).argmin(1))
        columns = {
            "prediction": masses @ np.log1p((_STARTS + EDGES) / 2),
            "expected": means,
            "low": _STARTS[low],
            "high": EDGES[high],
            "top_chance": expit(self.top_level + self.top_slope * scores),
        }
        return pd.DataFrame(columns)
