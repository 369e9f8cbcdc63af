"""The forecasting table: the test months pooled, then mean and deviation over seeds."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from citelens.forecast.metrics import METRICS, score
from citelens.grid import read_choice, spell
from citelens.report import published
from citelens.report.bootstrap import interval, resamples
from citelens.report.tables import Table

COLUMNS = ["method", "imputation", "papers", "seeds"]
COLUMNS += [metric + part for metric in METRICS for part in ("", "_sd", "_low", "_high", "_published")]
ORACLE = "ORACLE: training labels count citations from after the test month (use_full). For ablation only."


def measure(predictions: pd.DataFrame, corpus: str) -> list[dict[str, Any]]:
    """One record per method. All but the squared errors are x100, as published."""
    records = []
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
        theirs = dict(zip(METRICS, published.FORECAST.get(corpus, {}).get(method, ()), strict=False))
        for metric in METRICS:
            scale = 1 if metric.startswith("mse") else 100
            values = scale * np.array([seed[metric] for seed in whole])
            low, high = interval(scale * np.mean([seed[metric] for seed in resampled], axis=0))
            deviation = values.std(ddof=1) if len(values) > 1 else None
            parts = {"": values.mean(), "_sd": deviation, "_low": low, "_high": high}
            record |= {metric + part: value for part, value in parts.items()}
            record[f"{metric}_published"] = theirs.get(metric)
        records.append(record)
    return records


def report(folder: Path, corpus: str, shown: str) -> tuple[list[dict[str, Any]], list[Table]]:
    title = f"Citation forecasts: {shown}"
    plan = json.loads((folder / "plan.json").read_text())
    if plan["left_out"]:
        return [], [Table(title, notes=[f"Left out. {plan['left_out']}"])]
    records = measure(pd.read_parquet(folder / "predictions.parquet"), corpus)
    oracle = records[0]["imputation"] == "use_full"
    rows = []
    for record in records:
        rho, *others = (_cell(record, metric) for metric in METRICS)
        name = record["method"] + " (oracle)" * oracle
        rows.append([name, rho, f"{record['rho_low']:.1f} to {record['rho_high']:.1f}", *others])
        if record["rho_published"] is not None:
            rho, *others = (_number(record[f"{metric}_published"], metric) for metric in METRICS)
            rows.append([f"{record['method']}, published", rho, "", *others])
    dev, *test = plan["subsets"]
    notes = [ORACLE] * oracle + [
        f"{records[0]['papers']:,} test papers of {test[0]['month']} to {test[-1]['month']}, pooled; "
        f"the development month is {dev['month']}. A month trains on "
        f"{np.mean([subset['train'] for subset in test]):,.0f} papers on average.",
        "All but MSE and MSE* are x100. Where a method has several seeds, ± is the deviation over them. "
        "The interval is a 95% bootstrap over papers; forecast.csv has one for every metric.",
    ]
    header = ["Method", "rho", "Interval", "MSE", "MSE*", *METRICS[3:]]
    points = [[r["method"], spell(read_choice(folder / "grid" / f"{r['method']}.json"))] for r in records]
    chosen = Table(f"Grid points used: {shown}", ["Method", "Point"], points, numeric=False)
    return records, [Table(title, header, rows, notes), chosen]


def _number(value: float, metric: str) -> str:
    return f"{value:.3f}" if metric.startswith("mse") else f"{value:.1f}"


def _cell(record: dict[str, Any], metric: str) -> str:
    values = (record[metric], record[f"{metric}_sd"])
    return " ± ".join(_number(value, metric) for value in values if value is not None)
