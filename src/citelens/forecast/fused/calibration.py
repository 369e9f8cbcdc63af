"""Fit the counts to scores that were made out of time, on the citations known by a month."""

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit, gammaln

from citelens.corpus.view import Corpus
from citelens.forecast.fused.negative_binomial import NegativeBinomial
from citelens.forecast.imputation import YEAR, cumulative_counts
from citelens.forecast.metrics import Ranking

MONTHS = 24
TOP, SETTLED = 10, 6  # percent of a month; months of age
HALF_LIFE = 12  # months
MAX_GROWTH = 0.25  # of the log citation rate, in a year
NEWEST_MONTHS, NEWEST_PAPERS = 3, 200  # whichever are more stand for the papers to come
# Means and deviations of the log slope, the log shape, the hints' weight, and a line through time.
_PRIOR = np.array([[0.4, 0, 0, 0, 0], [0.5, 1, 0.5, 5, 1]])
_TOP_PRIOR = np.array([-2.5, 2])
_BOUNDS = [(-5, 2), (-4, 5), (0, 3), (-10, 12), (-3, 3)]


def window(months: np.ndarray, before: int) -> np.ndarray:
    """The last MONTHS of the months that have papers."""
    return np.unique(months[months < before])[-MONTHS:]


def calibrate(
    view: Corpus, rows: np.ndarray, newest: np.ndarray, scores: np.ndarray, hints: np.ndarray
) -> tuple[NegativeBinomial, float]:
    """Return the distribution of counts, and the weight of the `hints` in units of the score.

    `scores` and `hints` are by row. The fit is on `rows`, whose citations are known. The level is set on the
    `newest` papers, given as [paper, (row, month)], whose citations need not be.

    Nothing is imputed: a young paper is expected to have the share of its year's citations that old papers
    had at its age.
    """
    so_far = cumulative_counts(view)
    ages = np.where(view.papers.labelled, view.until - view.papers.month, -1)
    rate = _coming_rate(so_far[ages >= 1], ages[ages >= 1])
    old = so_far[ages >= YEAR].sum(0) + np.linspace(0.1, 1, YEAR + 1)
    counts, exposure = so_far[rows, YEAR], np.log(old / old[YEAR])[np.minimum(ages[rows], YEAR)]
    since = ages[rows] - ages[rows].min()
    weights = 0.5 ** (since / HALF_LIFE)

    def loss(point: np.ndarray) -> float:
        log_slope, log_shape, hint, start, trend = point
        log_mean = start + trend * since / YEAR + np.exp(log_slope) * (scores + hint * hints)[rows] + exposure
        log_sum, shape = np.logaddexp(log_shape, log_mean), np.exp(log_shape)
        fit = gammaln(counts + shape) - gammaln(shape) + shape * (log_shape - log_sum)
        fit += counts * (log_mean - log_sum)
        return (np.sum(((point - _PRIOR[0]) / _PRIOR[1]) ** 2) / 2 - weights @ fit) / weights.sum()

    found = minimize(loss, _PRIOR[0], bounds=_BOUNDS, tol=1e-12).x
    (slope, shape), hint = np.exp(found[:2]).tolist(), float(found[2])
    scores = scores + hint * hints
    # Scores drift as the corpus grows, so the level is set anew: the newest papers average the coming rate.
    newest_scores, since = scores[newest[:, 0]], newest[-1, 1] - newest[:, 1]
    drift = newest_scores[-max(NEWEST_PAPERS, np.sum(since < NEWEST_MONTHS)) :].mean()
    spread = newest_scores[since < YEAR] - newest_scores[since < YEAR].mean()
    level = rate - slope * drift - np.log(np.exp(slope * spread).mean())
    top_slope = _top_slope(scores[rows], counts, ages[rows])
    top_level = brentq(lambda level: expit(level + top_slope * (drift + spread)).mean() - TOP / 100, -99, 99)
    return NegativeBinomial(float(level), slope, shape, top_level, top_slope), hint


def _top_slope(scores: np.ndarray, counts: np.ndarray, ages: np.ndarray) -> float:
    """A logistic regression of being in a month's top, on the months in which that is mostly settled."""
    top, centred = np.zeros((2, len(scores)))
    for own in (ages == age for age in np.unique(ages)):
        top[own], centred[own] = Ranking(counts[own]).chance_in_top(TOP), scores[own] - scores[own].mean()

    def loss(point: np.ndarray) -> float:
        odds = point[0] + point[1] * centred
        return (np.logaddexp(0, odds) - top * odds) @ (ages >= SETTLED) + np.sum(
            (point - _TOP_PRIOR) ** 2
        ) / 2

    return float(minimize(loss, _TOP_PRIOR, bounds=[(-9, 9), (0.01, 9)]).x[1])


def _coming_rate(so_far: np.ndarray, ages: np.ndarray) -> float:
    """The log of the mean first-year count, a year on.

    As in a period life table, it adds up what papers of each age got in the last 12 months, so it is up to
    date and has no seasons. The same sum two years earlier gives the trend.
    """
    gained, ago = np.diff(so_far, prepend=0), ages[:, None] - np.arange(YEAR + 1)
    ago -= np.where(ago >= 0, ago, ago.max()).min(0)
    seen = ages[:, None] >= np.arange(YEAR + 1)

    def rate(back: int) -> tuple[float, int]:
        inside = seen & (ago >= back) & (ago < back + YEAR)
        papers = inside.sum(0)
        return np.log(np.sum(((gained * inside).sum(0) + 0.01) / np.maximum(papers, 1))), papers.min()

    (now, _), (then, papers) = rate(0), rate(2 * YEAR)
    return now + np.clip((now - then) / 2, -MAX_GROWTH, MAX_GROWTH) * papers / (papers + 20)
