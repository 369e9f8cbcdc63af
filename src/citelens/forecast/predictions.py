"""Combine the prediction files that the forecasting jobs write.

Each file has a `prediction` for each `row`, which is a paper's position in the corpus. A *trial* is the file
of one *point* of a method's hyperparameter grid, on the development month, which is the backtest's first. A
*run* is the file of the chosen point with one seed, on the backtest's months. A label is
log(first-year citations + 1).
"""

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
    """Write which of the grid's points has the best Spearman correlation. `trials` has a file for each.

    The trials are scored on the development month's final labels, as in the published study.
    """
    labels = final_labels(Corpus.open(corpus_folder))
    runs = map(pd.read_parquet, trials)
    rhos = [float(score(run.prediction.to_numpy(), labels[run.row])["rho"]) for run in runs]
    write_choice(out, points, rhos)


def collect_predictions(corpus_folder: Path, runs: list[Path], imputation: str, out: Path) -> None:
    """Write all runs as one table, with each paper's id, month, split ("dev" or "test") and final label."""
    corpus = Corpus.open(corpus_folder)
    table = pd.concat([run for run in map(pd.read_parquet, runs) if len(run)], ignore_index=True)
    table.attrs = {}  # A job's training curve goes into a separate table.
    rows = table.pop("row").to_numpy()
    months = corpus.papers.month.to_numpy()[rows]
    papers = pd.DataFrame(
        {
            "paper_id": corpus.papers.paper_id.to_numpy()[rows],
            "month": [format_month(month) for month in months],
            "split": np.where(months == months.min(), "dev", "test"),
        }
    )
    # Only some methods give an interval, so its ends need an integer type that allows missing values.
    table = table.astype({name: "Int64" for name in ("low", "high") if name in table})
    papers.join(table).assign(label=final_labels(corpus)[rows], imputation=imputation).to_parquet(out)


def collect_curves(trials: list[Path], runs: list[Path], out: Path) -> None:
    """Write the training curves of the jobs that have one. A trial is named by its point of the grid."""
    records = []
    for file in [*trials, *runs]:
        run = pd.read_parquet(file, columns=["method", "seed"])
        for epoch_record in run.attrs.get("curve", []):
            job = file.stem if file in trials else "backtest"
            records.append({"method": run.method[0], "job": job, "seed": run.seed[0]} | epoch_record)
    pd.DataFrame(records, columns=CURVE_COLUMNS).astype({"development_rho": float}).to_parquet(out)
