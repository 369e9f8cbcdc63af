"""How far the forecasts' intervals and chances hold, and how far imputed labels do."""

from pathlib import Path

import numpy as np
import pandas as pd

from citelens.corpus.view import Corpus
from citelens.forecast.imputation import YEAR
from citelens.forecast.metrics import Ranking
from citelens.forecast.subsets import final_labels, make_subset
from citelens.report.bootstrap import interval, resamples
from citelens.report.tables import Table
from citelens.text.months import parse_month

BINS = [0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.55, 1]
Z = 1.96
CONSTANT_CHANCE = 0.1


def _reached(run: pd.DataFrame) -> pd.Series:
    """Whether each paper is in its month's top tenth. Ties at the edge share the places left."""
    return run.groupby("month").label.transform(lambda labels: Ranking(labels.to_numpy()).chance_in_top(10))


def _brier_score(run: pd.DataFrame, chance: pd.Series | float) -> float:
    reached = _reached(run)
    return (reached * (1 - chance) ** 2 + (1 - reached) * chance**2).mean()


def coverage(tested: pd.DataFrame, shown: str) -> Table:
    """Tabulate how well the intervals and chances hold, beside a constant forecast for the same papers."""
    runs = tested.dropna(subset="top_chance")
    constant = _brier_score(runs.drop_duplicates("paper_id"), CONSTANT_CHANCE)
    header = ["Method", "Covered", "Interval", "Mean chance", "Brier score"]
    note = (
        "Covered is the share of test papers inside their 80% interval. The chance is that of the "
        f"month's top tenth. Always saying {CONSTANT_CHANCE:.0%} has a Brier score of {constant:.3f} "
        "on these papers, and lower is better."
    )
    table = Table(f"Intervals and chances: {shown}", header, notes=[note])
    for method, run in runs.groupby("method", sort=False):
        inside = 100 * np.expm1(run.label).round().between(run.low, run.high).to_numpy()
        low, high = interval(inside[resamples(len(run))].mean(1))
        brier = _brier_score(run, run.top_chance)
        table.rows.append(
            [
                method,
                f"{inside.mean():.1f}%",
                f"{low:.1f} to {high:.1f}",
                f"{run.top_chance.mean():.1%}",
                f"{brier:.3f}",
            ]
        )
    return table


def chance_bins(run: pd.DataFrame) -> pd.DataFrame:
    groups = run.assign(reached=_reached(run)).groupby(pd.cut(run.top_chance, BINS, include_lowest=True))
    bins = groups.agg(chance=("top_chance", "mean"), reached=("reached", "mean"), n=("reached", "size"))
    centre = (bins.n * bins.reached + Z**2 / 2) / (bins.n + Z**2)
    half = Z * np.sqrt(bins.n * bins.reached * (1 - bins.reached) + Z**2 / 4) / (bins.n + Z**2)
    return bins.assign(low=centre - half, high=centre + half)


def imputation_errors(corpus_folder: Path, months: list[str], train_months: int) -> pd.DataFrame:
    """[age, mode]"""
    corpus = Corpus.open(corpus_folder)
    final, errors = final_labels(corpus), {}
    for mode in ("complement", "no_complement"):
        subsets = [make_subset(corpus, parse_month(month), train_months, mode) for month in months]
        squares = pd.concat(pd.Series((own.labels - final[own.train]) ** 2, own.ages) for own in subsets)
        errors[mode] = squares[squares.index < YEAR].groupby(level=0).mean() ** 0.5
    return pd.DataFrame(errors)
