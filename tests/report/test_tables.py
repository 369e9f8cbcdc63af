"""Checks the figures in the two studies' tables, and the escaping of their text."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from citelens.config.grid import write_choice
from citelens.config.root import validate
from citelens.plugins import load_methods
from citelens.report import eccp, forecast
from citelens.report.conclusions import forecast_conclusion
from citelens.report.groups import grouped
from citelens.report.tables import Table
from citelens.similarity.registry import RANKERS

LABELS = np.arange(40) / 10


def predictions(imputation="complement"):
    """The first seed is 1 too high everywhere; the second is right but for the order of its test papers."""
    papers = pd.DataFrame({"paper_id": range(40), "split": ["dev"] * 10 + ["test"] * 30, "label": LABELS})
    second = np.append(LABELS[:10], np.roll(LABELS[10:], 1))
    runs = [papers.assign(seed=0, prediction=LABELS + 1), papers.assign(seed=1, prediction=second)]
    return pd.concat(runs).assign(method="bert_first", imputation=imputation)


def test_test_months_are_pooled_and_seeds_give_mean_and_deviation():
    (record,) = forecast.measure(predictions(), {})
    rhos = [100, 100 * spearmanr(np.roll(LABELS[10:], 1), LABELS[10:]).statistic]
    assert (record["papers"], record["seeds"], record["rho_published"]) == (30, 2, None)
    assert (record["rho"], record["rho_sd"]) == pytest.approx((np.mean(rhos), np.std(rhos, ddof=1)))
    assert record["rho_low"] < record["rho"] < record["rho_high"]
    assert (record["mse"], record["mse_star"]) == pytest.approx(((1 + 0.29) / 2, 0.29 / 2))


def test_published_figures_stand_alongside_and_the_oracle_is_marked(tmp_path, monkeypatch):
    (tmp_path / "corpus").mkdir()
    pd.DataFrame({"paper_id": range(40), "version": [1, 2] * 20}).to_parquet(
        tmp_path / "corpus/papers.parquet"
    )
    (tmp_path := tmp_path / "forecast").mkdir()
    predictions("use_full").to_parquet(tmp_path / "predictions.parquet")
    subsets = [{"month": month, "train": 5} for month in ("2020-01", "2020-02")]
    (tmp_path / "plan.json").write_text(json.dumps({"left_out": None, "subsets": subsets}))
    (tmp_path / "grid").mkdir()
    write_choice(tmp_path / "grid/bert_first.json", [{"rate": 1}, {"rate": 2}], [0.1, 0.3])
    methods = load_methods(
        validate({"corpora": {"bio": {"synthetic": {}}}, "forecast": {"methods": "bert_first"}})
    )
    _, (table, chosen) = forecast.report(tmp_path, "bio", "bio", methods)
    assert table.rows[0][0] == "bert_first (oracle)"
    assert table.rows[1][:2] == ["bert_first, published", "38.4"]
    assert chosen.rows == [["bert_first", "rate 2"]]
    monkeypatch.setattr(forecast, "MIN_UNREVISED", 10)
    assert "The 15 test papers" in forecast.report(tmp_path, "bio", "bio", methods)[1][1].notes[0]


def test_the_difference_to_the_best_is_paired():
    random = np.random.default_rng(0)
    papers = pd.DataFrame({"paper_id": range(500), "split": ["dev"] * 10 + ["test"] * 490, "seed": 0})
    labels, noise, more = random.normal(size=(3, 500))
    runs = {"good": labels + noise, "near": labels + noise + 0.4 * more}
    table = pd.concat(
        papers.assign(method=name, prediction=values, label=labels) for name, values in runs.items()
    )
    good, near = forecast.measure(table.assign(imputation=""), {})
    assert near["rho_high"] > good["rho_low"]  # apart, the intervals overlap
    assert 0 < near["rho_behind_low"] < near["rho_behind"] < near["rho_behind_high"]


def test_ndcg_is_averaged_over_queries_and_compared_only_under_the_published_protocol():
    queries = pd.DataFrame(
        {"citing_id": ["x", "y"], "hidden_ids": [["a"], ["c"]], "ranked_ids": [[*"abc"]] * 2}
    )
    rankings = pd.concat(queries.assign(protocol=p, method="facet_line") for p in ("sampled", "later"))
    assert [
        (r["ndcg"], r["ndcg_published"])
        for r in eccp.measure(rankings, {entry.name: entry.published.get("acl", {}) for entry in RANKERS})
    ] == [
        (0.75, 0.58),
        (0.75, None),
    ]


def test_the_conclusion_names_what_is_within_noise_and_the_table_is_grouped():
    random = np.random.default_rng(0)
    papers = pd.DataFrame({"paper_id": range(500), "split": ["dev"] * 10 + ["test"] * 490, "seed": 0})
    labels, noise, more = random.normal(size=(3, 500))
    runs = {
        "bert_abstract": 3 * more,
        "tfidf": 2 * more,
        "fused": 0.9 * noise,
        "fused_v1": 0.9 * noise + 0.12 * more,
        "bert_first": 2 * noise,
    }
    table = pd.concat(
        papers.assign(method=name, prediction=labels + error, label=labels) for name, error in runs.items()
    )
    records = forecast.measure(table.assign(imputation=""), {})
    methods = load_methods(validate({"corpora": {"demo": {"synthetic": {}}}})).forecasters
    conclusion = forecast_conclusion(records, methods)
    assert conclusion.startswith("fused ranks new papers best")
    assert "study's methods behind it is bert_first" in conclusion
    assert "Its lead over fused_v1 is within noise. Its lead over the others is not." in conclusion
    assert [(group, record["method"]) for group, record in grouped(records, methods, "rho")] == [
        ("The study's methods", "bert_first"),
        ("The study's methods", "bert_abstract"),
        ("Plain baselines", "tfidf"),
        ("Methods of citelens", "fused"),
        ("Methods of citelens", "fused_v1"),
    ]


def test_text_stays_text():
    table = Table("a_b <i>", ["5%@5%"], [[r"x|y \input{z} & $"]])
    assert r"x\textbar{}y \textbackslash{}input\textbraceleft{}z\textbraceright{} \& \$ \\" in table.latex()
    assert r"5\%@5\%" in table.latex()
    assert r"## a_b \<i\>" in table.markdown()
    assert r"| x\|y \\input{z} \& \$ |" in table.markdown()
