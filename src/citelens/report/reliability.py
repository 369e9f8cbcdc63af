"""Measures, for the report, how well the forecasts are calibrated and how accurate the imputed labels are.

A label is log(c + 1), where c is a paper's first-year citations. Some forecasters also give an 80% interval
for c (`low` to `high`), and the chance that the paper is in its month's most cited tenth (`top_chance`). A
training paper that is not yet a year old has an imputed label.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from citelens.corpus.view import Corpus
from citelens.forecast.imputation import YEAR
from citelens.forecast.metrics import Ranking
from citelens.forecast.subsets import final_labels, make_subset
from citelens.report.bootstrap import interval, resampled_means
from citelens.report.tables import Table
from citelens.text.months import parse_month

CHANCE_BIN_EDGES = [0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.55, 1]
CONSTANT_CHANCE = 0.1  # the forecast that knows only that a tenth of the papers is in the top tenth


def _reached_top(run: pd.DataFrame) -> pd.Series:
    """Return 1 for a paper in its month's top tenth, and else 0. Ties at the edge share the places left."""
    return run.groupby("month").label.transform(lambda labels: Ranking(labels.to_numpy()).chance_in_top(10))


def _brier_score(run: pd.DataFrame, chance: pd.Series | float) -> float:
    reached = _reached_top(run)
    return (reached * (1 - chance) ** 2 + (1 - reached) * chance**2).mean()


def coverage(tested: pd.DataFrame, display_name: str) -> Table:
    """Tabulate how well the intervals and chances hold, beside a constant forecast for the same papers."""
    runs = tested.dropna(subset="top_chance")
    rows = []
    for method, run in sorted(
        runs.groupby("method"), key=lambda pair: _brier_score(pair[1], pair[1].top_chance)
    ):
        citations = np.expm1(run.label).round()
        covered = 100 * citations.between(run.low, run.high).to_numpy()  # 100 or 0 for each paper
        low, high = interval(resampled_means(covered))
        rows.append(
            [
                method,
                f"{covered.mean():.1f}%",
                f"{low:.1f} to {high:.1f}",
                f"{run.top_chance.mean():.1%}",
                f"{_brier_score(run, run.top_chance):.3f}",
            ]
        )
    constant_brier = _brier_score(runs.drop_duplicates("paper_id"), CONSTANT_CHANCE)
    note = (
        "Covered is the share of test papers inside their 80% interval. The chance is that of the "
        f"month's top tenth. Always saying {CONSTANT_CHANCE:.0%} has a Brier score of {constant_brier:.3f} "
        "on these papers. That score is the mean squared error of the chances, and lower is better."
    )
    header = ["Method", "Covered", "Interval", "Mean chance", "Brier score"]
    return Table(f"Intervals and chances: {display_name}", header, rows, [note])


def chance_bins(run: pd.DataFrame) -> pd.DataFrame:
    """Bin one method's papers by `top_chance`, for a reliability diagram.

    A bin has its mean `chance`, the share that `reached` the top tenth, its number of papers `n`, and the
    share's 95% Wilson interval from `low` to `high`.
    """
    bin_of_paper = pd.cut(run.top_chance, CHANCE_BIN_EDGES, include_lowest=True)
    groups = run.assign(reached=_reached_top(run)).groupby(bin_of_paper, observed=True)
    bins = groups.agg(chance=("top_chance", "mean"), reached=("reached", "mean"), n=("reached", "size"))
    # Ties can leave a fraction of a paper in the top tenth, and the interval needs a whole number.
    intervals = [
        binomtest(round(share * n_papers), n_papers).proportion_ci(method="wilson")
        for share, n_papers in zip(bins.reached, bins.n, strict=True)
    ]
    return bins.assign(low=[low for low, _ in intervals], high=[high for _, high in intervals])


def imputation_errors(corpus_folder: Path, months: list[str], train_months: int) -> pd.DataFrame:
    """Return the RMSE of these months' training labels against the final ones, as [age in months, mode].

    The mode `complement` imputes a young paper's first-year count, and `no_complement` imputes nothing.
    """
    corpus = Corpus.open(corpus_folder)
    final = final_labels(corpus)
    errors = {}
    for mode in ("complement", "no_complement"):
        subsets = [make_subset(corpus, parse_month(month), train_months, mode) for month in months]
        squared_errors = pd.concat(
            pd.Series((subset.labels - final[subset.train]) ** 2, index=subset.ages) for subset in subsets
        )
        of_young_papers = squared_errors[squared_errors.index < YEAR]
        errors[mode] = of_young_papers.groupby(level=0).mean() ** 0.5
    return pd.DataFrame(errors)
