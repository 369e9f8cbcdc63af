"""First-year citation counts, their imputation for young papers, and the monthly subsets that hold them."""

import json

import numpy as np
import pytest
from builders import make_corpus, paper
from hypothesis import given
from hypothesis import strategies as st

from citelens.corpus.view import Corpus
from citelens.errors import CitelensError
from citelens.forecast.horizon import last_covered_month
from citelens.forecast.imputation import cumulative_counts, estimate_final_counts, impute
from citelens.forecast.subsets import make_subset, write_subsets
from citelens.text.months import parse_month


def test_the_hybrid_on_a_worked_example():
    old_so_far = np.array([0, 0, 0, 0, 1, 1, 1, 3, 4, 10])  # mean 2; 90th percentile 4.6
    old_final = np.array([0, 1, 1, 6, 2, 4, 9, 7, 5, 25])  # mean 6
    # 0, 1 and 4 take their cases' median; 2 has no case, and 5 and 10 are above the percentile: x3.
    assert list(estimate_final_counts(np.array([0, 1, 2, 4, 5, 10]), old_so_far, old_final)) == [
        1,
        4,
        6,
        5,
        15,
        30,
    ]


def test_a_90th_percentile_of_zero_still_uses_cases_for_the_uncited():
    assert list(
        estimate_final_counts(np.array([0, 1]), np.array([0] * 19 + [4]), np.array([2] * 19 + [22]))
    ) == [2, 15]


def test_a_mean_of_zero_adds_the_usual_gain():
    assert list(estimate_final_counts(np.array([0, 2]), np.zeros(3, int), np.array([1, 2, 6]))) == [2, 5]


@pytest.fixture
def two_papers(tmp_path):
    dates = {
        "old": ["2019-01", "2019-03", "2019-09", "2020-01", "2020-02", ""],
        "young": ["2020-06", "2020-07", "2020-08"],
    }
    rows = [f"x{i},{cited},{date}" for cited, months in dates.items() for i, date in enumerate(months)]
    papers = [paper("old", "2019-01"), paper("young", "2020-04"), paper("new", "2020-06")]
    return Corpus.open(make_corpus(tmp_path, papers, citations_csv="\n".join(["citing,cited,date", *rows])))


def test_counts_include_both_ends_and_no_undated_citation(two_papers):
    assert list(cumulative_counts(two_papers)[0]) == [1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4]


@pytest.mark.parametrize(
    ("mode", "counts"),
    [("complement", [4, 2]), ("no_complement", [4, 1]), ("not_use", [4]), ("use_full", [4, 3])],
)
def test_the_four_modes(two_papers, mode, counts):
    subset = make_subset(two_papers, parse_month("2020-06"), 60, mode)
    assert np.expm1(subset.labels) == pytest.approx(counts)
    assert list(subset.test) == [2]


def test_stray_dates_do_not_extend_the_covered_months():
    assert last_covered_month(np.append(np.repeat(np.arange(20), 50), [30, 30, 70])) == 19


def plan(corpus, tmp_path, dev_month=None):
    settings = {"subsets": 13, "train_months": 60, "min_train_papers": 10, "imputation": "complement"}
    out = tmp_path / "plan.json"
    write_subsets(corpus, tmp_path / "subsets", out, **settings, dev_month=dev_month, citations_until=None)
    return json.loads(out.read_text())


def test_subsets_are_the_last_13_complete_months_or_start_at_the_development_month(corpus, tmp_path):
    for dev_month, first, count in ((None, "2019-04", 13), ("2019-02", "2019-02", 15)):
        months = [subset["month"] for subset in plan(corpus, tmp_path, dev_month)["subsets"]]
        assert (months[0], months[-1], len(months)) == (first, "2020-04", count)
    with pytest.raises(CitelensError, match="dev_month: 2021-01 cannot be used"):
        plan(corpus, tmp_path, "2021-01")


GAINS = st.lists(st.integers(0, 4), min_size=13, max_size=13)


@given(st.lists(st.tuples(GAINS, st.integers(1, 20)), max_size=12), GAINS, st.randoms())
def test_imputation_keeps_what_is_known_and_ignores_order_and_the_future(papers, old, random):
    gains, ages = map(np.array, zip(*papers, (old, 12), strict=True))
    counts = gains.cumsum(1)
    known = (gains * (np.arange(13) <= ages[:, None])).cumsum(1)
    imputed = impute(known, ages, "complement")
    assert np.array_equal(imputed[ages >= 12], counts[ages >= 12, 12])
    assert np.all(imputed >= known[:, 12]) and np.array_equal(imputed, imputed.round())
    order = random.sample(range(len(ages)), len(ages))
    assert np.array_equal(impute(counts[order], ages[order], "complement"), imputed[order])
