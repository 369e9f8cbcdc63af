"""Measure the forecasts as of a later month against the first-day forecasts of the same papers.

python benchmarks/updates.py RESULTS --since 2020-05 --until 2021-04

Each paper of those months is forecast at several ages, from what was known then. rho is Spearman's
correlation x100 over all the papers, as in the report. The gains have a bootstrap interval over papers.

With --backdated, a revised text's citations count from its first version's month. That is a leak, and shows
only what the exact dates of those citations could be worth.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from citelens.forecast.imputation import YEAR, cumulative_counts
from citelens.forecast.metrics import Ranking, spearman
from citelens.query.later_forecasts import later_forecasts
from citelens.query.results_store import ResultsStore
from citelens.report.bootstrap import bootstrap_distribution, interval
from citelens.text.months import parse_month

AGES = (1, 3, 6, 9)  # months


def compare(first_day: np.ndarray, later: np.ndarray, truth: np.ndarray) -> str:
    """Return a cell with both forecasts' rho, and the later one's gain with its interval."""

    def rho(forecasts: np.ndarray, drawn: np.ndarray) -> np.ndarray:
        return 100 * spearman(Ranking(forecasts[drawn]), Ranking(truth[drawn]))

    gains = bootstrap_distribution(lambda drawn: rho(later, drawn) - rho(first_day, drawn), len(truth))
    low, high = interval(gains)
    before, after = (rho(forecasts, np.arange(len(truth))) for forecasts in (first_day, later))
    return f"{before:.1f} to {after:.1f}: {after - before:+.1f} ({low:.1f} to {high:.1f})"


def main() -> None:
    """Print a Markdown table with a line for each age."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--corpus")
    parser.add_argument("--since", type=parse_month, required=True)
    parser.add_argument("--until", type=parse_month, required=True)
    parser.add_argument("--backdated", action="store_true")
    options = parser.parse_args()
    results_store = ResultsStore(options.results, options.corpus)
    if options.backdated:
        corpus = results_store.corpus
        results_store.corpus = replace(
            corpus,
            papers=corpus.papers.assign(text_known=corpus.papers.known),
            citations=corpus.citations.assign(known=corpus.citations.month),
        )
    first_day = results_store.forecasts("month", np.arange(options.since, options.until + 1))
    first_day = first_day[results_store.corpus.papers.labelled.to_numpy()[first_day.row]]
    total = cumulative_counts(results_store.corpus)[first_day.row, YEAR]
    scores = first_day.prediction.to_numpy()
    covered = (first_day.low <= total) & (total <= first_day.high)
    print(f"{len(total):,} papers. The first-day intervals cover {covered.mean():.1%}.\n")

    print("| Age | rho, the year's total | rho, still to come | Coverage | To come, forecast / actual |")
    print("|---:|---|---|---:|---:|")
    for age in AGES:
        months = first_day.groupby("month").row
        later = pd.concat(later_forecasts(results_store, rows, month + age) for month, rows in months)
        to_come = total - later.citations_so_far.to_numpy(int)
        covered = (later.updated_low <= total) & (total <= later.updated_high)
        cells = [
            str(age),
            compare(scores, later.updated_score.to_numpy(), total),
            compare(scores, later.expected_to_come.to_numpy(), to_come),
            f"{covered.mean():.1%}",
            f"{later.expected_to_come.sum() / to_come.sum():.2f}",
        ]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
