"""Forecasts on disk: what each job writes, the grid's choice among them, and the pooled table."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from citelens.config.grid import write_choice
from citelens.corpus.view import Corpus
from citelens.forecast.metrics import score
from citelens.forecast.subsets import final_labels
from citelens.text.months import format_month

CURVE_COLUMNS = ["method", "job", "seed", "month", "epoch", "loss", "development_rho"]


def choose_point(corpus_folder: Path, points: list[dict[str, Any]], trials: list[Path], out: Path) -> None:
    """Choose by the development month's final labels, as published."""
    labels = final_labels(Corpus.open(corpus_folder))
    runs = map(pd.read_parquet, trials)
    rhos = [float(score(run.prediction.to_numpy(), labels[run.row])["rho"]) for run in runs]
    write_choice(out, points, rhos)


def collect_predictions(corpus_folder: Path, runs: list[Path], imputation: str, out: Path) -> None:
    corpus = Corpus.open(corpus_folder)
    table = pd.concat([run for run in map(pd.read_parquet, runs) if len(run)], ignore_index=True)
    table.attrs = {}  # A job's training curve goes into a table of its own.
    rows = table.pop("row").to_numpy()
    months = corpus.papers.month.to_numpy()[rows]
    papers = pd.DataFrame(
        {
            "paper_id": corpus.papers.paper_id.to_numpy()[rows],
            "month": [format_month(month) for month in months],
            "split": np.where(months == months.min(), "dev", "test"),
        }
    )
    table = table.astype({name: "Int64" for name in ("low", "high") if name in table})
    papers.join(table).assign(label=final_labels(corpus)[rows], imputation=imputation).to_parquet(out)


def collect_curves(trials: list[Path], runs: list[Path], out: Path) -> None:
    """Write the training curves of the jobs that have one. A trial is named by its point of the grid."""
    records = []
    for file in [*trials, *runs]:
        run = pd.read_parquet(file, columns=["method", "seed"])
        for point in run.attrs.get("curve", []):
            job = file.stem if file in trials else "backtest"
            records.append({"method": run.method[0], "job": job, "seed": run.seed[0]} | point)
    pd.DataFrame(records, columns=CURVE_COLUMNS).astype({"development_rho": float}).to_parquet(out)
