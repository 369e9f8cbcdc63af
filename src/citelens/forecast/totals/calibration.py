"""Map the scores of the model of citation totals to a distribution of first-year citation counts.

It is fitted on counts that were taken at the age of about a year, and on those papers' cross-fitted scores.
"""

from collections.abc import Callable, Mapping

import numpy as np
from scipy.optimize import minimize
from scipy.special import logit
from scipy.stats import nbinom

from citelens.forecast.fused.calibration import TOP_PERCENT
from citelens.forecast.fused.negative_binomial import NegativeBinomial
from citelens.forecast.imputation import YEAR
from citelens.forecast.metrics import Ranking
from citelens.forecast.totals.counts import Observations

MIN_PAPERS = 30  # Fewer papers, or fewer cited ones, leave the level of the counts too uncertain.
MIN_CITED_PAPERS = 10
WINDOW_MONTHS = 24  # Only this many months' papers are used, as citation rates drift.
MAX_PRIOR_STDS = 4  # The search stays this close to the priors, where the likelihood does not overflow.
# These are the means and standard deviations of the parameters' Gaussian priors.
_COUNT_PRIORS = {
    "intercept": (0, 5),
    "log_slope": (0, 0.5),
    "log_shape": (0.5, 1),
    "age_exponent": (1.5, 0.3),  # In its first two years, a paper's total grows like this power of its age.
}
_TOP_PRIORS = {"intercept": (logit(TOP_PERCENT / 100), 2), "log_slope": (0.5, 0.5)}


def calibrate(
    observations: Observations, scores: np.ndarray, appeared: np.ndarray
) -> NegativeBinomial | None:
    """Return the distribution, or None if too few papers were counted. `scores` and `appeared` are by row."""
    months = appeared[observations.rows]
    is_recent = months > months.max(initial=0) - WINDOW_MONTHS
    rows, counts, ages = (values[is_recent] for values in observations)
    if len(rows) < MIN_PAPERS or np.count_nonzero(counts) < MIN_CITED_PAPERS:
        return None
    scores = scores[rows]
    log_ages = np.log(ages / YEAR)

    def count_log_likelihood(intercept: float, log_slope: float, log_shape: float, exponent: float) -> float:
        means = np.exp(intercept + np.exp(log_slope) * scores + exponent * log_ages)
        shape = np.exp(log_shape)
        return nbinom.logpmf(counts.round(), shape, shape / (shape + means)).sum()

    intercept, log_slope, log_shape, exponent = _maximum_a_posteriori(count_log_likelihood, _COUNT_PRIORS)
    in_top = Ranking(counts / np.exp(exponent * log_ages)).chance_in_top(TOP_PERCENT)

    def top_log_likelihood(intercept: float, log_slope: float) -> float:
        logits = intercept + np.exp(log_slope) * scores
        return np.sum(in_top * logits - np.logaddexp(0, logits))

    top_intercept, top_log_slope = _maximum_a_posteriori(top_log_likelihood, _TOP_PRIORS)
    slope, shape, top_slope = np.exp([log_slope, log_shape, top_log_slope]).tolist()
    return NegativeBinomial(intercept, slope, shape, top_intercept, top_slope)


def _maximum_a_posteriori(
    log_likelihood: Callable[..., float], priors: Mapping[str, tuple[float, float]]
) -> list[float]:
    """Return the most probable parameters, in the order of their priors."""
    means, stds = np.array(list(priors.values())).T

    def loss(parameters: np.ndarray) -> float:
        return np.sum(((parameters - means) / stds) ** 2) / 2 - log_likelihood(*parameters)

    bounds = np.column_stack([means - MAX_PRIOR_STDS * stds, means + MAX_PRIOR_STDS * stds])
    return minimize(loss, means, bounds=bounds).x.tolist()
