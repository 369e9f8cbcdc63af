"""Give a digest its forecasts as they were known at the end of its period, and say what they count.

Months are integers (12 * year + month - 1), and UNKNOWN stands for today. A paper's row is its position in
the corpus.
"""

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from citelens.errors import CitelensError
from citelens.query.digest_period import DigestPeriod
from citelens.query.forecast_table import counted_citations
from citelens.query.known_forecasts import known_forecasts
from citelens.query.periods import describe_period
from citelens.query.results_store import ResultsStore
from citelens.query.totals_table import is_totals_model_known, totals_counted
from citelens.text.months import format_month


def forecast_scores(results_store: ResultsStore, rows: np.ndarray, until: int) -> np.ndarray:
    """Return the column `score` of `answer_with_forecasts`, without reading the many reasons."""
    if is_totals_model_known(results_store, until):
        file, column = "forecast/totals/forecasts.parquet", "score"
    elif results_store.has_dated_forecasts:
        _ = results_store.forecast  # This raises if the forecasts were made from other papers.
        file, column = "forecast/forecasts.parquet", "prediction"
    else:
        return np.full(len(rows), np.nan)
    stored = pq.ParquetFile(results_store.snapshot.root / file).read(["row", column])
    scores = np.full(len(results_store.papers), np.nan)
    scores[stored["row"].to_numpy()] = stored[column].to_numpy()
    return scores[rows]


def answer_with_forecasts(results_store: ResultsStore, rows: np.ndarray, until: int) -> pd.DataFrame:
    """Return the answer table for these papers. Its forecast columns are empty for a paper that has none."""
    return results_store.answer_table(rows).join(known_forecasts(results_store, rows, until))


def forecast_note(results_store: ResultsStore, period: DigestPeriod, until: int) -> str:
    """Return the end of a digest's heading, which says what is forecast."""
    if is_totals_model_known(results_store, until):
        note = f"by forecast {totals_counted(results_store)}"
        if not is_totals_model_known(results_store, period.until):
            note += ", from a model that has learned from counts made after this period"
        return note
    saved = results_store.forecast
    month = min(period.months.latest, saved["models"][-1])
    note = f"by first-year {counted_citations(results_store, month)}"
    late_months = saved.get("late_months")
    if late_months and month == saved["months"][-1]:
        latest = format_month(late_months[-1])
        note += f". A few papers are dated later, up to {latest}; ask for their months by name"
    return note


def check_has_forecasts(results_store: ResultsStore, period: DigestPeriod, may_be_empty: bool) -> None:
    """Raise the error for a period without forecasts, unless it has no papers and is allowed to have none."""
    if not results_store.has_forecasts:
        raise CitelensError(
            f"The corpus {results_store.name} has no forecasts. {results_store.forecast_summary['left_out']} "
            "A digest needs none with --for, --topic or --near."
        )
    if results_store.has_dated_forecasts and (len(period.rows) or not may_be_empty):
        months = results_store.forecast["months"]
        asked = period.months.month or f"The period {describe_period(period.months)}"
        span = f"{format_month(months[0])} to {format_month(months[-1])}"
        raise CitelensError(f"{asked} has no forecasts. Choose a month with papers, from {span}.")
