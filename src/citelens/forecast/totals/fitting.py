"""Fit the weighted ridge regression on citation totals, or the plain baseline that stands in for it."""

import numpy as np
from scipy import sparse

from citelens.forecast.imputation import YEAR
from citelens.forecast.ridge import Block, solve
from citelens.forecast.totals.counts import Totals, make_labels
from citelens.forecast.totals.design import Part
from citelens.forecast.totals.inputs import LOG_REFERENCES
from citelens.forecast.totals.linear import LinearModel
from citelens.text.matrices import Matrix

HALF_LIFE_MONTHS = 10 * YEAR  # A paper's weight halves with this much age, since fields move on.
PRESENCE_KERNEL_WEIGHT = 0.1


class Regression:
    """The ridge regression on a corpus's design matrix, which can be fitted on any of its papers."""

    def __init__(self, design: dict[str, Part], totals: Totals, penalty: float) -> None:
        self._design = design
        self._totals = totals
        self._penalty = penalty
        # A column for each input marks the papers that lack it, so that no other coefficient must explain
        # them. Those columns' own coefficients are discarded.
        is_missing = np.column_stack([~part.is_known for part in design.values()])
        blocks = [np.float32(np.sqrt(part.kernel_weight)) * part.matrix for part in design.values()]
        blocks.append(Matrix(np.sqrt(PRESENCE_KERNEL_WEIGHT) * is_missing, dtype=np.float32))
        self._matrix = sparse.hstack(blocks, "csr")
        self._matrix.eliminate_zeros()

    def fit(self, rows: np.ndarray) -> LinearModel:
        """Return the model that learns from these papers' totals. No other total has any part in it."""
        totals = self._totals
        labels = make_labels(totals.counts[rows], totals.ages[rows])
        target, weights = np.zeros((2, len(totals.counts)), np.float32)
        target[rows] = labels.normal_scores
        months_before_newest = totals.appeared[rows].max() - totals.appeared[rows]
        weights[rows] = labels.reliability * 0.5 ** (months_before_newest / HALF_LIFE_MONTHS)
        if not weights.any():
            return LinearModel({}, {})
        weights /= weights.max()
        dual = solve([Block(self._matrix)], target, weights, self._penalty, "forecast.fused.penalty")
        model = LinearModel({}, {})
        for name, part in self._design.items():
            if (known_weights := weights * part.is_known).any():
                coefficients = Block(part.matrix, part.kernel_weight).coefficients(dual)
                model.coefficients[name] = coefficients
                model.baselines[name] = float(np.average(part.matrix @ coefficients, weights=known_weights))
        return model


def reference_baseline(rho: float) -> LinearModel:
    """Return the regression on the number of references alone, whose correlation is `rho`."""
    return LinearModel({LOG_REFERENCES: np.array([rho], np.float32)}, {LOG_REFERENCES: 0.0})
