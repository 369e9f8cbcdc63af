"""Give corpus papers' citations so far, and their forecasts as of a later month than their own.

These are computed when they are asked for, from the stored first-day forecasts and the corpus's dated
citations or its citation totals. Months are integers (12 * year + month - 1), and a paper's row is its
position in the corpus.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from citelens.forecast.horizon import citation_horizon, label_month
from citelens.forecast.later.from_totals import update_with_totals
from citelens.forecast.later.update import Updater
from citelens.query.results_store import ResultsStore
from citelens.text.months import UNKNOWN, format_month, parse_month


def later_forecasts(
    results_store: ResultsStore, rows: np.ndarray | Sequence[int], month: int | None = None
) -> pd.DataFrame:
    """Return what was known and forecast of these papers at the end of `month`, or else at the newest date.

    The lines are in the order of the rows, and the index counts from 0. The columns are `updated_as_of`,
    which is earlier than `month` if the citations end earlier, and those of `later_table`. All are
    missing for a negative row, and for a paper whose citations were unknown then. The results must have
    dated forecasts.
    """
    known_until = citations_known_until(results_store, month)
    table = _updater(results_store, known_until).forecast(np.asarray(rows, int))
    as_of = pd.Series(format_month(known_until), table.index, "str")
    table.insert(0, "updated_as_of", as_of.where(table.citations_so_far.notna()))
    return table


def with_later_forecasts(
    results_store: ResultsStore, table: pd.DataFrame, rows: Sequence[int], month: int | None = None
) -> pd.DataFrame:
    """Add the columns of `later_forecasts` to an answer, which has a line for each of the rows."""
    return table.join(later_forecasts(results_store, rows, month).set_axis(table.index))


def later_forecasts_by_totals(results_store: ResultsStore, rows: np.ndarray) -> pd.DataFrame:
    """Return the columns of `later_forecasts` for the model of the totals, as of each total's count."""
    model = results_store.forecast_summary["totals"]
    totals = results_store.cited_by
    counted = totals.cited_by_date.str[:7]
    if model["known_from"] != UNKNOWN:  # The training has inferred when the undated totals were counted.
        counted = counted.fillna(format_month(model["as_of"]))
    ages = np.maximum(_month_numbers(counted) - _month_numbers(results_store.papers.month), 0)
    counts = totals.cited_by.to_numpy(float, na_value=np.nan)
    if not model["counted"]:  # This is the baseline for dated citations, which are not what the totals count.
        counts = np.full(len(counts), np.nan)
    table = update_with_totals(_first_day(results_store, "forecast/totals"), counts, ages)
    table.insert(0, "updated_as_of", counted.where(table.citations_so_far.notna()))
    return table.reindex(rows).reset_index(drop=True)


def _month_numbers(months: pd.Series) -> np.ndarray:
    numbers = {month: parse_month(month) for month in months.dropna().unique()}
    return months.map(numbers).to_numpy(float, na_value=np.nan)


@lru_cache(maxsize=2)
def citations_known_until(results_store: ResultsStore, month: int | None) -> int:
    """Return the last month up to `month` whose citations can be counted. None means the newest."""
    horizon = results_store.forecast.get("citations_until")
    if horizon is None:  # Results of the first release do not record it.
        horizon = citation_horizon(results_store.corpus, None)
    return label_month(results_store.corpus, horizon if month is None else min(month, horizon))


@lru_cache(maxsize=2)  # One answer asks about many papers as of one month.
def _updater(results_store: ResultsStore, month: int) -> Updater:
    return Updater(results_store.corpus.as_of(month), _first_day(results_store, "forecast"))


def _first_day(results_store: ResultsStore, folder: str) -> np.ndarray:
    """Return each row's expected count from the forecasts that are stored in this folder, or NaN."""
    file = pq.ParquetFile(results_store.snapshot.root / folder / "forecasts.parquet")
    stored = file.read(["row", "expected"])
    first_day = np.full(len(results_store.papers), np.nan)
    first_day[stored["row"].to_numpy()] = stored["expected"].to_numpy()
    return first_day
