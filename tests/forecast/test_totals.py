"""Citation totals become labels and first-year counts, and a test of the forecasts is fair."""

import numpy as np
import pytest
from builders import make_corpus, paper
from scipy.stats import spearmanr

from citelens.corpus.view import Corpus
from citelens.forecast.accuracy import cohort_rho, measure_accuracy
from citelens.forecast.totals.calibration import calibrate
from citelens.forecast.totals.counts import Observations, first_year_observations, make_labels, read_totals
from citelens.text.months import format_month, parse_month

END = parse_month("2020-06")


def totals_of(root, records):
    corpus = Corpus.open(make_corpus(root, records))
    return corpus, read_totals(corpus)


def test_a_total_is_compared_only_with_those_of_like_age():
    counts = np.concatenate([np.arange(30), 100 * np.arange(30), np.zeros(30)])
    young, old, uncited = np.split(np.array(make_labels(counts, np.repeat([12, 120, 1], 30))), 3, axis=1)
    assert young[0] == pytest.approx(old[0])
    assert (np.diff(young[0]) > 0).all()
    assert old[1, 0] > young[1, 0] > uncited[1, 0] == 0


def test_papers_without_a_total_or_a_date_are_not_learned_from(tmp_path):
    counted = {"cited_by_date": "2020-06-15"}
    records = [
        paper("month", "2019-06", cited_by=0, **counted),
        paper("year", None, year=2018, cited_by=7, **counted),
        paper("other export", "2019-06", cited_by=9, cited_by_date="2021-06"),
        paper("by year", "2019-01", cited_by_year=[{"year": 2019, "count": 2}], **counted),
        paper("no total", "2019-06"),
        paper("undated", None, cited_by=3, **counted),
    ]
    corpus, totals = totals_of(tmp_path, records)
    found = {corpus.papers.paper_id[row]: (totals.counts[row], totals.ages[row]) for row in totals.rows}
    assert found == {"month": (0, 12), "year": (7, 23.5), "other export": (9, 24), "by year": (2, 17)}


@pytest.mark.parametrize(("lag", "is_sound"), [(0, True), (48, False)])
def test_a_missing_date_of_the_count_is_inferred_only_if_the_newest_papers_are_uncited(
    tmp_path, lag, is_sound
):
    records = [paper(f"p{age}", format_month(END - age), cited_by=(age + lag) // 3) for age in range(24)]
    corpus, totals = totals_of(tmp_path, records)
    assert set(totals.counted) == {END}
    assert totals.is_inference_sound == is_sound
    assert len(first_year_observations(corpus, totals).rows) == (12 if is_sound else 0)


def test_counts_by_year_give_older_papers_a_count_at_about_a_year(tmp_path):
    by_year = [{"year": year, "count": year - 2016} for year in (2019, 2018, 2017)]
    fields = {"cited_by": 6, "cited_by_year": by_year, "cited_by_date": "2020-06"}
    records = [
        paper("february", "2017-02", **fields),
        paper("october", "2017-10", **fields),
        paper("uncited", "2017-03", cited_by=0, cited_by_date="2020-06"),
    ]
    corpus, totals = totals_of(tmp_path, records)
    found = {
        corpus.papers.paper_id[row]: rest
        for row, *rest in zip(*first_year_observations(corpus, totals), strict=True)
    }
    assert found == {"february": [1, 10], "october": [3, 14], "uncited": [0, 9]}


def test_the_calibration_recovers_the_first_year_from_other_ages():
    random = np.random.default_rng(0)
    scores, ages = random.normal(0, 0.6, 3000), random.integers(7, 19, 3000).astype(float)
    counts = random.poisson(3 * np.exp(1.2 * scores) * (ages / 12) ** 1.8 * random.gamma(2, 1 / 2, 3000))
    observations = Observations(np.arange(3000), counts, ages)
    fitted = calibrate(observations, scores, END - ages)
    assert (np.exp(fitted.intercept), fitted.slope, fitted.shape) == pytest.approx((3, 1.2, 2), rel=0.1)
    assert fitted.forecast(scores).top_chance.mean() == pytest.approx(0.1, abs=0.01)
    assert calibrate(Observations(*(values[:20] for values in observations)), scores, END - ages) is None


def test_rho_is_spearmans_within_a_cohort_and_gives_no_credit_for_age():
    random = np.random.default_rng(0)
    scores, counts = random.normal(size=400), random.poisson(3, 400)
    assert cohort_rho(scores + counts, counts, np.zeros(400)) == pytest.approx(
        spearmanr(scores + counts, counts)[0]
    )
    ages = np.repeat(np.arange(10), 40)
    assert abs(cohort_rho(scores + 10 * ages, counts + 10 * ages, ages)) < 0.15


def test_only_a_clearly_worse_model_falls_back():
    random = np.random.default_rng(0)
    counts = random.poisson(20, 300).astype(float)
    noise = random.normal(0, 4, (3, 300))

    def measure(scores, n_references, n=300):
        cohorts = np.arange(n) % 3
        return measure_accuracy(scores[:n], n_references[:n], counts[:n], cohorts, target="", held_out="")

    alike = measure(counts + 1.05 * noise[0], counts + noise[0])
    assert alike.low < alike.rho < alike.baseline_rho < alike.high
    assert not measure(counts + noise[1], counts + noise[2]).falls_back
    assert measure(noise[1], counts + noise[2]).falls_back
    assert measure(noise[1], np.full(300, np.nan)).baseline_rho is None
    assert measure(counts, counts, n=40) is None
