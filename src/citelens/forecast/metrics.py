"""The study's metrics. Each works along the last axis, so that one call scores many resamples."""

import numpy as np
from scipy.stats import rankdata

TOP_SHARES = ((5, 5), (5, 25), (10, 10), (10, 50))
METRICS = ("rho", "mse", "mse_star", *(f"{n}%@{k}%" for n, k in TOP_SHARES))


class Ranking:
    """Values ranked from the largest, with ties kept as ties."""

    def __init__(self, values: np.ndarray) -> None:
        self.above = rankdata(-values, "min", axis=-1) - 1
        self.tied = rankdata(-values, "max", axis=-1) - self.above

    def centred(self) -> np.ndarray:
        return self.above + (self.tied - self.above.shape[-1]) / 2

    def chance_in_top(self, percent: int) -> np.ndarray:
        """The chance of being in the top, were ties broken at random. It does not depend on row order."""
        places = max(1, round(self.above.shape[-1] * percent / 100))
        return np.clip((places - self.above) / self.tied, 0, 1)


def spearman(predicted: Ranking, true: Ranking) -> np.ndarray:
    """Zero where either side is constant, since that orders nothing."""
    x, y = predicted.centred(), true.centred()
    spread = np.sqrt((x * x).sum(-1) * (y * y).sum(-1))
    return (x * y).sum(-1) / np.where(spread > 0, spread, 1)


def score(
    predictions: np.ndarray, labels: np.ndarray, offset: np.ndarray | float = 0
) -> dict[str, np.ndarray]:
    """`offset` is the development month's mean prediction minus its mean label."""
    predicted, true = Ranking(predictions), Ranking(labels)
    errors = predictions - labels
    values = [spearman(predicted, true), (errors**2).mean(-1), ((errors - offset) ** 2).mean(-1)]
    for n, k in TOP_SHARES:
        best = true.chance_in_top(n)
        values.append((best * predicted.chance_in_top(k)).sum(-1) / best.sum(-1))
    return dict(zip(METRICS, values, strict=True))
