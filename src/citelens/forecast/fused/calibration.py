"""Calibrate the `fused` forecaster: map its scores to a distribution of first-year citation counts.

The ridge regression's score only orders papers. This module fits a negative binomial regression of the
citations known so far on out-of-time scores, each made by the model of its paper's month. A logistic
regression on the same scores gives the chance of being among a month's most cited. A paper's *row* is its
position in the corpus, and months are consecutive integers.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit, gammaln

from citelens.corpus.view import Corpus
from citelens.forecast.fused.negative_binomial import NegativeBinomial
from citelens.forecast.imputation import YEAR, cumulative_counts
from citelens.forecast.metrics import Ranking

WINDOW_MONTHS = 24  # The calibration uses the papers of this many months.
HALF_LIFE_MONTHS = 12  # A paper's weight in the fit halves with this much age.
TOP_PERCENT = 10  # This share of a month's papers is its top.
SETTLED_MONTHS = 6  # From this age on, it is mostly settled which papers are in the top.
MAX_GROWTH = 0.25  # This is the most that the log citation rate is expected to change in a year.
# The newest papers stand for those to come: these months' papers or this number of them, whichever is more.
NEWEST_MONTHS = 3
NEWEST_PAPERS = 200


class _Prior(NamedTuple):
    """A parameter's Gaussian prior, and its bounds."""

    mean: float
    std: float
    bounds: tuple[float, float]


_COUNT_PRIORS = {
    "log_slope": _Prior(0.4, 0.5, (-5, 2)),
    "log_shape": _Prior(0, 1, (-4, 5)),
    "residual_weight": _Prior(0, 0.5, (0, 3)),
    "intercept": _Prior(0, 5, (-10, 12)),
    "trend": _Prior(0, 1, (-3, 3)),  # per year of age
}
_TOP_PRIOR_MEANS = np.array([-2.5, 2])  # of the logistic regression's intercept and slope; both have std 1


def calibration_months(months: np.ndarray, before: int) -> np.ndarray:
    """Return the last WINDOW_MONTHS distinct ones of the papers' months that are earlier than `before`."""
    return np.unique(months[months < before])[-WINDOW_MONTHS:]


def calibrate(
    view: Corpus,
    rows: np.ndarray,
    newest_rows: np.ndarray,
    newest_months: np.ndarray,
    scores: np.ndarray,
    encoder_residuals: np.ndarray,
) -> tuple[NegativeBinomial, float]:
    """Return the distribution of counts, and the weight with which encoder residuals are added to scores.

    Nothing is imputed: a young paper is expected to have the share of its first-year citations that old
    papers had at its age.

    Args:
        view: The corpus as of the month up to which citations are counted.
        rows: The papers on which the slopes and the shape are fitted. Their citations must be known.
        newest_rows: The papers, oldest first, that set the intercepts. Their citations need not be known.
        newest_months: The months of those papers.
        scores: The ridge regression's scores, by row.
        encoder_residuals: What a neural encoder predicts beyond the score, by row, or zeros.
    """
    counts_by_age = cumulative_counts(view)  # [paper, age in months]
    ages = np.where(view.papers.labelled, view.until - view.papers.month, -1)
    counts = counts_by_age[rows, YEAR]
    # The added ramp keeps every age's share above 0.
    old_totals = counts_by_age[ages >= YEAR].sum(0) + np.linspace(0.1, 1, YEAR + 1)
    log_exposure = np.log(old_totals / old_totals[YEAR])[np.minimum(ages[rows], YEAR)]
    slope, shape, residual_weight = _fit_negative_binomial(
        counts, log_exposure, ages[rows], scores[rows], encoder_residuals[rows]
    )
    scores = scores + residual_weight * encoder_residuals
    top_slope = _fit_top_slope(scores[rows], counts, ages[rows])

    # Scores drift as the corpus grows, so the intercepts are set anew. The papers to come are taken to have
    # the newest papers' mean score, and the last year's spread around it.
    newest_scores = scores[newest_rows]
    months_ago = newest_months[-1] - newest_months
    n_newest = max(NEWEST_PAPERS, np.sum(months_ago < NEWEST_MONTHS))
    mean_score = newest_scores[-n_newest:].mean()
    deviations = newest_scores[months_ago < YEAR] - newest_scores[months_ago < YEAR].mean()

    # Those papers must average the coming citation rate, and TOP_PERCENT of them must be in the top.
    log_rate = _coming_log_rate(counts_by_age[ages >= 1], ages[ages >= 1])
    intercept = log_rate - slope * mean_score - np.log(np.exp(slope * deviations).mean())

    def excess_top_share(top_intercept: float) -> float:
        return expit(top_intercept + top_slope * (mean_score + deviations)).mean() - TOP_PERCENT / 100

    top_intercept = brentq(excess_top_share, -99, 99)
    return NegativeBinomial(float(intercept), slope, shape, top_intercept, top_slope), residual_weight


def _fit_negative_binomial(
    counts: np.ndarray, log_exposure: np.ndarray, ages: np.ndarray, scores: np.ndarray, residuals: np.ndarray
) -> tuple[float, float, float]:
    """Return the slope, the shape and the residuals' weight, as maximum a posteriori estimates.

    An intercept and a linear trend through time are fitted with them, and then discarded.
    """
    months_ago = ages - ages.min()
    weights = 0.5 ** (months_ago / HALF_LIFE_MONTHS)
    prior_means = np.array([prior.mean for prior in _COUNT_PRIORS.values()])
    prior_stds = np.array([prior.std for prior in _COUNT_PRIORS.values()])

    def loss(parameters: np.ndarray) -> float:
        log_slope, log_shape, residual_weight, intercept, trend = parameters
        blended = scores + residual_weight * residuals
        log_mean = intercept + trend * months_ago / YEAR + np.exp(log_slope) * blended + log_exposure
        log_sum = np.logaddexp(log_shape, log_mean)
        shape = np.exp(log_shape)
        log_likelihood = gammaln(counts + shape) - gammaln(shape) + shape * (log_shape - log_sum)
        log_likelihood += counts * (log_mean - log_sum)
        prior_penalty = np.sum(((parameters - prior_means) / prior_stds) ** 2) / 2
        return (prior_penalty - weights @ log_likelihood) / weights.sum()

    bounds = [prior.bounds for prior in _COUNT_PRIORS.values()]
    log_slope, log_shape, residual_weight, _, _ = minimize(loss, prior_means, bounds=bounds, tol=1e-12).x
    slope, shape = np.exp([log_slope, log_shape]).tolist()
    return slope, shape, float(residual_weight)


def _fit_top_slope(scores: np.ndarray, counts: np.ndarray, ages: np.ndarray) -> float:
    """Return the slope of a logistic regression of being in a month's top, over the settled months."""
    in_top = np.zeros(len(scores))  # A tie at the top's edge gives a fraction.
    centred_scores = np.zeros(len(scores))
    for age in np.unique(ages):
        cohort = ages == age
        in_top[cohort] = Ranking(counts[cohort]).chance_in_top(TOP_PERCENT)
        centred_scores[cohort] = scores[cohort] - scores[cohort].mean()
    is_settled = ages >= SETTLED_MONTHS

    def loss(parameters: np.ndarray) -> float:
        intercept, slope = parameters
        logits = intercept + slope * centred_scores
        cross_entropy = (np.logaddexp(0, logits) - in_top * logits) @ is_settled
        return cross_entropy + np.sum((parameters - _TOP_PRIOR_MEANS) ** 2) / 2

    _, slope = minimize(loss, _TOP_PRIOR_MEANS, bounds=[(-9, 9), (0.01, 9)]).x
    return float(slope)


def _coming_log_rate(counts_by_age: np.ndarray, ages: np.ndarray) -> float:
    """Return the log of the mean first-year count that is expected a year from now.

    As in a period life table, it adds up what papers of each age gained in the last 12 months, so it is up to
    date and has no seasons. The same sum two years earlier gives the trend.
    """
    gains = np.diff(counts_by_age, prepend=0)  # [paper, age]
    months_ago = ages[:, None] - np.arange(YEAR + 1)  # [paper, age]: when the paper had that age
    has_reached = months_ago >= 0
    # For each age, time is counted back from the last month in which some paper had that age.
    months_ago -= np.where(has_reached, months_ago, months_ago.max()).min(0)

    def log_rate(months_back: int) -> tuple[float, int]:
        """Return the log rate of the year that ended then, and the fewest papers behind any of its ages."""
        in_year = has_reached & (months_ago >= months_back) & (months_ago < months_back + YEAR)
        n_papers = in_year.sum(0)
        mean_gains = ((gains * in_year).sum(0) + 0.01) / np.maximum(n_papers, 1)
        return np.log(np.sum(mean_gains)), n_papers.min()

    current, _ = log_rate(0)
    earlier, n_earlier_papers = log_rate(2 * YEAR)
    growth = np.clip((current - earlier) / 2, -MAX_GROWTH, MAX_GROWTH)
    return current + growth * n_earlier_papers / (n_earlier_papers + 20)  # Few papers shrink the trend to 0.
