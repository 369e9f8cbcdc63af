"""The forecasting metrics, against SciPy, scikit-learn and worked examples."""

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import mean_squared_error

from citelens.forecast.metrics import score

RANDOM = np.random.default_rng(0)
LABELS = np.log1p(RANDOM.poisson(1, 200))
PREDICTIONS = (LABELS + RANDOM.normal(size=200)).round(1)


def test_rho_and_mse_match_scipy_and_scikit_learn():
    scores = score(PREDICTIONS, LABELS, offset=0.3)
    assert scores["rho"] == pytest.approx(spearmanr(PREDICTIONS, LABELS).statistic)
    assert scores["mse"] == pytest.approx(mean_squared_error(LABELS, PREDICTIONS))
    assert scores["mse_star"] == pytest.approx(mean_squared_error(LABELS, PREDICTIONS - 0.3))


def test_top_shares_on_a_worked_example():
    # Of 20 papers, the true top 10% is paper 0 and one of the tied papers 1 and 2.
    labels = np.array([9, 5, 5] + [0] * 17, float)
    predictions = -np.array([1, 4, 15, 0, 2, 3, *range(5, 15), *range(16, 20)], float)
    scores = score(predictions, labels)
    assert [scores[name] for name in ("5%@5%", "5%@25%", "10%@10%", "10%@50%")] == [0, 1, 0.5, 0.75]


def test_a_constant_forecast_scores_chance():
    scores = score(np.zeros(200), LABELS)
    assert (scores["rho"], scores["5%@25%"]) == pytest.approx((0, 0.25))


def test_no_metric_depends_on_row_order():
    orders = np.array([RANDOM.permutation(200) for _ in range(5)])
    for name, values in score(PREDICTIONS[orders], LABELS[orders]).items():
        assert values == pytest.approx([score(PREDICTIONS, LABELS)[name]] * 5)
