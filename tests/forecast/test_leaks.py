"""Nothing dated after month T may shape month T's labels or forecasts, from the files to the numbers."""

import numpy as np
import pandas as pd
import pytest
from builders import forecast_job, forecaster, make_corpus, make_results, synthetic_records

from citelens import Lens
from citelens.config.forecast import Forecast, TrainConfig
from citelens.forecast.neural.frozen import freeze_features
from citelens.forecast.neural.tokens import tokenize
from citelens.forecast.registry import ARCHITECTURES, FORECASTERS
from citelens.forecast.subsets import read_subsets, write_subsets
from citelens.forecast.terms import hash_papers

DEV, T = "2019-04", "2019-06"
METHODS = [entry.name for entry in FORECASTERS]
SETTINGS = Forecast(
    neural={
        "epochs": 1,
        "rate": 1e-3,
        "chunk_tokens": 32,
        "overlap": 4,
        "max_chunks": 2,
        "gru_width": 8,
        "window": 8,
    },
    overrides={"schubert": {"epochs": 1}, "longformer": {"chunk_tokens": 80}},
    hardware={"device": "cpu"},
)


def month_t(root, records, checkpoint, imputation="complement", methods=METHODS, **tables):
    """Month T's training labels, and each method's forecasts under both schedules."""
    corpus, table = make_corpus(root, records, **tables), root / "subsets"
    limits = {"subsets": 2, "train_months": 60, "min_train_papers": 5, "citations_until": None}
    write_subsets(corpus, table, root / "plan", imputation=imputation, dev_month=DEV, **limits)
    subsets = read_subsets(table)[:3]
    results = {"labels": subsets[-1].labels}
    if methods:
        tokenize(corpus, checkpoint, root / "tokens")
        hash_papers(corpus, root / "terms")
        reading = (
            ARCHITECTURES["schubert"],
            TrainConfig(**forecaster("schubert", SETTINGS).settings),
            SETTINGS.hardware,
        )
        freeze_features(table, root / "tokens", checkpoint, *reading, root / "frozen")
    for name in methods:
        method = forecaster(name, SETTINGS)
        base = method.entry.base_method(method.settings)
        inputs = {"prepared": root / method.entry.inputs, "checkpoint": checkpoint, "development": subsets[0]}
        schedules = {"warm": subsets} | ({"scratch": subsets[-1:]} if method.entry.architecture else {})
        for schedule, months in schedules.items():
            base_runs = [root / f"{base}.warm"] if base else []
            job = forecast_job(name, corpus, months, SETTINGS, base_runs=base_runs, **inputs)
            job.run(run := root / f"{name}.{schedule}")
            results[name, schedule] = np.array(pd.read_parquet(run).to_json(double_precision=15))
    return {key: values.tobytes() for key, values in results.items()}


@pytest.fixture(scope="module")
def original(tmp_path_factory, records, checkpoint):
    return month_t(tmp_path_factory.mktemp("original"), records, checkpoint)


@pytest.fixture(scope="module")
def other_future(records):
    """Other papers, more of them, citing others, first in the file, and some with a past paper's title."""
    past = [record for record in records if record["month"] <= T]
    others = synthetic_records(papers=300, months=44, seed=1)
    future = [record | {"id": f"a-{record['id']}"} for record in others if record["month"] > T]
    random = np.random.default_rng(0)
    for record in future:
        record["title"] = past[random.integers(len(past))]["title"]
        for reference in record["references"]:
            reference["arxiv"] = past[random.integers(len(past))]["id"]
    return future + past


def test_another_future_changes_nothing_in_month_t(tmp_path, other_future, checkpoint, original):
    assert len(set(original.values())) >= 2 * len(ARCHITECTURES)  # the forecasts are not trivially alike
    assert month_t(tmp_path, other_future, checkpoint) == original


@pytest.mark.parametrize("mode", ["no_complement", "not_use", "use_full"])
def test_only_the_oracle_sees_the_future(tmp_path, records, other_future, mode):
    one, other = (
        month_t(tmp_path / str(i), r, None, mode, []) for i, r in enumerate([records, other_future])
    )
    assert (one == other) == (mode != "use_full")


def test_citations_that_month_t_papers_get_in_month_t_change_nothing(
    tmp_path, records, corpus, checkpoint, original
):
    new = [record["id"] for record in records if record["month"] == T]
    citations = pd.read_parquet(corpus / "citations.parquet")[["citing_id", "cited_id", "month"]]
    kept = citations[~(citations.cited_id.isin(new) & (citations.month == T))].to_csv(index=False)
    added = "".join(f"outside-{i},{cited},{T}\n" for n, cited in enumerate(new) for i in range(3 * n))
    assert month_t(tmp_path, records, checkpoint, citations_csv=kept + added) == original


def test_only_citations_known_by_a_date_shape_the_forecast_as_of_then(tmp_path, records):
    as_of = "2020-02"
    past = [record for record in records if record["month"] <= as_of]
    young = past[-18::2]
    future = records[len(past) : len(past) + 12]

    def score_with(name, others):
        results = make_results(tmp_path / name / "field", past + others, search=False)
        table = Lens(results).score(*(record["id"] for record in young), as_of=as_of)
        # An answer of several months ranks its papers among the corpus's newest, as its heading says.
        return table.drop(columns=["percentile", "percentile_without_authors"])

    original = score_with("original", [])
    assert original.expected_to_come.nunique() == len(young)

    # Later papers cite the young ones, and the older ones that are learned from. So do papers of that month
    # whose texts were revised afterwards: their citations carry that month, but were not known in it.
    cites = {"references": [{"title": record["title"]} for record in past[-36:]]}
    revised = {"month": as_of, "version": 2, "version_month": "2020-03"}
    unknown_then = [record | cites for record in future[3:]] + [r | cites | revised for r in future[:3]]
    pd.testing.assert_frame_equal(score_with("later", unknown_then), original, check_exact=True)

    # This is the positive control: the same citations count if they are known in time.
    in_time = score_with("in_time", [record | cites | {"month": as_of} for record in future[:3]])
    assert (in_time.citations_so_far == original.citations_so_far + 3).all()
    assert (in_time.updated_expected > original.updated_expected).all()
