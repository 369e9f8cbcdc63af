"""The forecast as of a later month, on citations that are drawn from a known distribution."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import minimize

from citelens.corpus.view import OUTSIDE, Corpus
from citelens.forecast.later import regression
from citelens.forecast.later.from_totals import update_with_totals
from citelens.forecast.later.update import Updater
from citelens.text.months import UNKNOWN, parse_month

T = parse_month("2020-04")
MONTHS = np.repeat(np.arange(T - 30, T + 1), 300)
SHAPE = 2  # of the gamma distribution of a paper's rate around its first-day forecast
AGE_SHARES = np.arange(1, 14) / 91


@pytest.fixture(scope="module")
def field():
    """Return a corpus that holds all first-year citations, its first-day forecasts and the final counts."""
    random = np.random.default_rng(0)
    first_day = np.exp(random.normal(2, 0.7, len(MONTHS)))
    totals = random.poisson(random.gamma(SHAPE, first_day / SHAPE))
    cited = np.repeat(np.arange(len(MONTHS)), totals)
    dates = MONTHS[cited] + random.choice(13, len(cited), p=AGE_SHARES)
    papers = pd.DataFrame({"month": MONTHS, "known": MONTHS, "text_known": MONTHS, "labelled": True})
    citations = pd.DataFrame(
        {"citing": OUTSIDE, "cited": cited, "month": dates, "year": dates // 12, "known": dates}
    )
    return Corpus(None, UNKNOWN, papers, citations), first_day, totals


def test_the_fit_is_the_maximum_that_scipy_finds():
    random = np.random.default_rng(0)
    inputs = regression.Inputs(random.gamma(2, 3, 400), random.poisson(2, 400), 0.2)
    exposure, weights = random.uniform(0.1, 0.8, (2, 400))
    gains = random.negative_binomial(1.5, 1.5 / (1.5 + exposure * inputs.first_day))
    prior_means, prior_stds = np.hstack([regression.MEAN_PRIOR, regression.SHAPE_PRIOR])

    def loss(parameters):
        means, shapes = regression.Regression(parameters[:3], parameters[3:]).predict(inputs, exposure)
        log_likelihood = weights @ stats.nbinom.logpmf(gains, shapes, shapes / (shapes + means))
        return -log_likelihood - stats.norm.logpdf(parameters, prior_means, prior_stds).sum()

    fitted = np.concatenate(regression.fit(inputs, gains, exposure, weights))
    np.testing.assert_allclose(fitted, minimize(loss, prior_means).x, atol=2e-3)


@pytest.mark.parametrize("age", [1, 3, 9])
def test_it_comes_close_to_the_true_posterior_and_its_intervals_cover(field, age):
    corpus, first_day, totals = field
    rows = np.flatnonzero(age == T - MONTHS)
    table = Updater(corpus.as_of(T), first_day).forecast(rows)
    so_far, share = table.citations_so_far.to_numpy(int), AGE_SHARES[: age + 1].sum()
    to_come = (1 - share) * (SHAPE + so_far) / (SHAPE / first_day[rows] + share)
    assert np.median(np.abs(np.log(table.expected_to_come / to_come))) < 0.1
    assert (table.updated_low >= so_far).all()
    covered = (table.updated_low <= totals[rows]) & (totals[rows] <= table.updated_high)
    assert covered.mean() == pytest.approx(0.8, abs=0.06)


def test_one_total_for_each_paper_improves_on_the_first_day(field):
    corpus, first_day, totals = field
    so_far = np.bincount(corpus.as_of(T).citations.cited, minlength=len(MONTHS)).astype(float)
    ages = T - MONTHS
    table = update_with_totals(first_day, so_far, ages)
    young = (ages >= 3) & (ages < 12)
    errors = [np.abs(expected - totals)[young].mean() for expected in (table.updated_expected, first_day)]
    assert errors[0] < 0.6 * errors[1]
    assert table.expected_to_come[young].sum() == pytest.approx((totals - so_far)[young].sum(), rel=0.1)
    assert table.observed[ages == 12].tolist() == totals[ages == 12].tolist()
    assert table[ages > 12].isna().all(axis=None)


def test_a_finished_year_is_reported_and_unknown_citations_are_not_zero(field):
    corpus, first_day, totals = field
    old, unlabelled, unforecast, unborn = np.searchsorted(MONTHS, [T - 13, T - 4, T - 3, T])
    papers = corpus.papers.assign(labelled=corpus.papers.index != unlabelled)
    view = Corpus(None, UNKNOWN, papers, corpus.citations).as_of(T - 1)
    first_day = np.where(np.arange(len(MONTHS)) == unforecast, np.nan, first_day)
    table = Updater(view, first_day).forecast(np.array([old, unforecast, unlabelled, unborn, OUTSIDE]))
    assert table.loc[0, ["observed", "updated_low", "updated_high"]].tolist() == [totals[old]] * 3
    assert table.expected_to_come[0] == 0
    assert table.loc[1].dropna().index.tolist() == ["citations_so_far"]
    assert table[2:].isna().all(axis=None)


def test_without_earlier_forecasts_it_follows_bayes_rule(field):
    corpus, first_day, _ = field
    rows = np.flatnonzero(MONTHS == T - 6)
    table = Updater(corpus.as_of(T), np.where(MONTHS == T - 6, first_day, np.nan)).forecast(rows)
    so_far, share = table.citations_so_far.to_numpy(int), AGE_SHARES[:7].sum()
    to_come = (1 - share) * first_day[rows] * (1 + so_far) / (1 + share * first_day[rows])
    np.testing.assert_allclose(table.expected_to_come, to_come, rtol=0.03)
