"""Score citation forecasts against their labels, which are log(first-year citations + 1).

- `rho` is Spearman's rank correlation.
- `mse` is the mean squared error, and `mse_star` is the same after a constant bias is taken off.
- `n%@k%` is a recall: the share of the most cited n% of papers that are among the top k% by prediction.

Each works along the last axis, so that one call scores many bootstrap resamples.
"""

import numpy as np
from scipy.stats import rankdata

TOP_SHARES = ((5, 5), (5, 25), (10, 10), (10, 50))  # the (n, k) of each n%@k%
METRICS = ("rho", "mse", "mse_star", *(f"{n}%@{k}%" for n, k in TOP_SHARES))


class Ranking:
    """Values ranked from the largest down, with ties left as ties."""

    def __init__(self, values: np.ndarray) -> None:
        self._n_values = values.shape[-1]
        self._n_larger = rankdata(-values, "min", axis=-1) - 1
        self._n_tied = rankdata(-values, "max", axis=-1) - self._n_larger  # This counts the value itself.

    def centred(self) -> np.ndarray:
        """Return the ranks minus their mean. Tied values share their average rank."""
        return self._n_larger + (self._n_tied - self._n_values) / 2

    def chance_in_top(self, percent: int) -> np.ndarray:
        """Return each value's chance of being in the top percent, were ties broken at random.

        Unlike any one way of breaking ties, this does not depend on the order of the values.
        """
        n_top = max(1, round(self._n_values * percent / 100))
        return np.clip((n_top - self._n_larger) / self._n_tied, 0, 1)


def spearman(predicted: Ranking, true: Ranking) -> np.ndarray:
    """Return Spearman's rank correlation, or 0 where either side is constant, since that orders nothing."""
    x, y = predicted.centred(), true.centred()
    norms = np.sqrt((x * x).sum(-1) * (y * y).sum(-1))
    return (x * y).sum(-1) / np.where(norms > 0, norms, 1)


def score(
    predictions: np.ndarray, labels: np.ndarray, offset: np.ndarray | float = 0
) -> dict[str, np.ndarray]:
    """Return every metric by name.

    `offset` is the bias for `mse_star`: the development month's mean prediction minus its mean label.
    """
    predicted, true = Ranking(predictions), Ranking(labels)
    errors = predictions - labels
    metrics = {
        "rho": spearman(predicted, true),
        "mse": (errors**2).mean(-1),
        "mse_star": ((errors - offset) ** 2).mean(-1),
    }
    for n, k in TOP_SHARES:
        in_true_top = true.chance_in_top(n)
        metrics[f"{n}%@{k}%"] = (in_true_top * predicted.chance_in_top(k)).sum(-1) / in_true_top.sum(-1)
    return metrics
