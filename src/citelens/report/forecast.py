"""The forecasting table: the test months pooled, then mean and deviation over seeds."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from citelens.config.grid import format_hyperparameters, read_choice
from citelens.forecast.metrics import METRICS, score
from citelens.plugins import Methods
from citelens.report import plots
from citelens.report.bootstrap import interval, resamples
from citelens.report.leak_checks import leak_check_notes
from citelens.report.plots import Plot
from citelens.report.reliability import chance_bins, coverage, imputation_errors
from citelens.report.tables import Table

COLUMNS = ["method", "imputation", "papers", "seeds"]
COLUMNS += [metric + part for metric in METRICS for part in ("", "_sd", "_low", "_high", "_published")]
COLUMNS += ["rho_behind", "rho_behind_low", "rho_behind_high"]  # the best method
MIN_UNREVISED = 100
ORACLE = "ORACLE: training labels count citations from after the test month (use_full). For ablation only."


def measure(predictions: pd.DataFrame, published: Mapping[str, Mapping[str, float]]) -> list[dict[str, Any]]:
    """One record per method. All but the squared errors are x100, as published."""
    records, rhos = [], {}
    for method, runs in predictions.groupby("method", sort=False):
        whole, resampled = [], []
        for _, run in runs.sort_values("paper_id").groupby("seed"):
            dev, test = run[run.split == "dev"], run[run.split == "test"]
            offset = (dev.prediction - dev.label).mean()
            forecasts, labels, picks = test.prediction.to_numpy(), test.label.to_numpy(), resamples(len(test))
            whole.append(score(forecasts, labels, offset))
            resampled.append(score(forecasts[picks], labels[picks], offset))
        record = {
            "method": method,
            "imputation": runs.imputation.iloc[0],
            "papers": len(test),
            "seeds": len(whole),
        }
        theirs = published.get(method, {})
        for metric in METRICS:
            scale = 1 if metric.startswith("mse") else 100
            values = scale * np.array([seed[metric] for seed in whole])
            low, high = interval(scale * np.mean([seed[metric] for seed in resampled], axis=0))
            deviation = values.std(ddof=1) if len(values) > 1 else None
            parts = {"": values.mean(), "_sd": deviation, "_low": low, "_high": high}
            record |= {metric + part: value for part, value in parts.items()}
            record[f"{metric}_published"] = theirs.get(metric)
        records.append(record)
        rhos[method] = 100 * np.mean([seed["rho"] for seed in resampled], axis=0)
    best = max(records, key=lambda record: record["rho"])
    for record in records:
        low, high = interval(rhos[best["method"]] - rhos[record["method"]])
        record |= {"rho_behind": best["rho"] - record["rho"], "rho_behind_low": low, "rho_behind_high": high}
    return records


def report(
    folder: Path, corpus: str, shown: str, methods: Methods
) -> tuple[list[dict[str, Any]], list[Table]]:
    title = f"Citation forecasts: {shown}"
    plan = json.loads((folder / "plan.json").read_text())
    if plan["left_out"]:
        return [], [Table(title, notes=[f"Left out. {plan['left_out']}"])]
    predictions = pd.read_parquet(folder / "predictions.parquet")
    records = measure(
        predictions,
        {name: method.entry.published.get(corpus, {}) for name, method in methods.forecasters.items()},
    )
    oracle = records[0]["imputation"] == "use_full"
    rows = []
    for record in records:
        rho, *others = (_cell(record, metric) for metric in METRICS)
        name = record["method"] + " (oracle)" * oracle
        behind = "{rho_behind:.1f} ({rho_behind_low:.1f} to {rho_behind_high:.1f})".format(**record)
        rows.append(
            [
                name,
                rho,
                "{rho_low:.1f} to {rho_high:.1f}".format(**record),
                behind * bool(record["rho_behind"]),
                *others,
            ]
        )
        if record["rho_published"] is not None:
            rho, *others = (_number(record[f"{metric}_published"], metric) for metric in METRICS)
            rows.append([f"{record['method']}, published", rho, "", "", *others])
    dev, *test = plan["subsets"]
    notes = [ORACLE] * oracle + [
        f"{records[0]['papers']:,} test papers of {test[0]['month']} to {test[-1]['month']}, pooled; "
        f"the development month is {dev['month']}. A month trains on "
        f"{np.mean([subset['train'] for subset in test]):,.0f} papers on average.",
        "All but MSE and MSE* are x100. Where a method has several seeds, ± is the deviation over them. "
        "Intervals are a 95% bootstrap over papers, paired for the difference; "
        "forecast.csv has one for every metric.",
    ]
    notes += leak_check_notes(methods.forecasters, folder)
    for method in methods.reported:
        if method not in set(predictions.method):
            notes.append(f"{method} is left out, since no text is known to be version 1.")
    header = ["Method", "rho", "Interval", "Behind the best", "MSE", "MSE*", *METRICS[3:]]
    points = [
        [name, format_hyperparameters(forecaster.only_point or read_choice(folder / "grid" / f"{name}.json"))]
        for name in methods.reported
        if (forecaster := methods.forecasters[name]).entry.grid
    ]
    chosen = Table(f"Grid points used: {shown}", ["Method", "Point"], points, numeric=False)
    held = [coverage(predictions[predictions.split == "test"], shown)] if "top_chance" in predictions else []
    held += _unrevised(folder.parent / "corpus", predictions, shown)
    return records, [Table(title, header, rows, notes), *held, *[chosen] * bool(points)]


def _unrevised(corpus_folder: Path, predictions: pd.DataFrame, shown: str) -> list[Table]:
    """A revised text may show its own future, so where there are both kinds, the others are scored apart."""
    versions = pd.read_parquet(corpus_folder / "papers.parquet", columns=["paper_id", "version"])
    first = predictions.paper_id.isin(versions.paper_id[versions.version == 1])
    tested = predictions.split == "test"
    if first[tested].all() or predictions.paper_id[first & tested].nunique() < MIN_UNREVISED:
        return []
    records = measure(predictions[first | ~tested], {})
    rows = [[r["method"], f"{r['rho']:.1f}", "{rho_low:.1f} to {rho_high:.1f}".format(**r)] for r in records]
    note = (
        f"The {records[0]['papers']:,} test papers whose text is version 1. The models are the same as above."
    )
    return [Table(f"Unrevised papers only: {shown}", ["Method", "rho", "Interval"], rows, [note])]


def figures(folder: Path, records: list[dict[str, Any]], methods: Methods, train_months: int) -> list[Plot]:
    """They show the best method, beside the best published one and the plainest baselines."""
    predictions = pd.read_parquet(folder / "predictions.parquet")
    tested = predictions[predictions.split == "test"]
    ranked = [record["method"] for record in sorted(records, key=lambda record: -record["rho"])]
    published_best = [method for method in ranked if methods.forecasters[method].entry.published][:1]
    compared = dict.fromkeys(
        [ranked[0], *(name for name in ranked if methods.forecasters[name].entry.baseline), *published_best]
    )
    best = tested[tested.method == ranked[0]]
    made = [
        plots.rho_by_month(tested, [*compared]),
        plots.predicted_against_actual(best[best.seed == best.seed.min()], ranked[0]),
    ]
    for method in [
        method for method in ranked if "top_chance" in tested[tested.method == method].dropna(axis=1)
    ][:1]:
        made.append(plots.calibration(chance_bins(tested[tested.method == method]), method))
    errors = imputation_errors(folder.parent / "corpus", sorted(set(predictions.month)), train_months)
    return [*made, plots.imputation_error(errors)]


def _number(value: float | None, metric: str) -> str:
    if value is None:
        return ""
    return f"{value:.3f}" if metric.startswith("mse") else f"{value:.1f}"


def _cell(record: dict[str, Any], metric: str) -> str:
    values = (record[metric], record[f"{metric}_sd"])
    return " ± ".join(_number(value, metric) for value in values if value is not None)
