"""Give corpus papers' citations so far, and their forecasts as of a later month than their own.

These are computed when they are asked for, from the stored first-day forecasts and the corpus's dated
citations. Months are integers (12 * year + month - 1), and a paper's row is its position in the corpus.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from citelens.forecast.horizon import citation_horizon, label_month
from citelens.forecast.later.update import Updater
from citelens.query.results_store import ResultsStore
from citelens.text.months import format_month


def later_forecasts(
    results_store: ResultsStore, rows: np.ndarray | Sequence[int], month: int | None = None
) -> pd.DataFrame:
    """Return what was known and forecast of these papers at the end of `month`, or else at the newest date.

    The lines are in the order of the rows, and the index counts from 0. The columns are `updated_as_of`,
    which is earlier than `month` if the citations end earlier, and those of `Updater.forecast`. All are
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


@lru_cache(maxsize=2)
def citations_known_until(results_store: ResultsStore, month: int | None) -> int:
    """Return the last month up to `month` whose citations can be counted. None means the newest."""
    horizon = results_store.forecast.get("citations_until")
    if horizon is None:  # Results of the first release do not record it.
        horizon = citation_horizon(results_store.corpus, None)
    return label_month(results_store.corpus, horizon if month is None else min(month, horizon))


@lru_cache(maxsize=2)  # One answer asks about many papers as of one month.
def _updater(results_store: ResultsStore, month: int) -> Updater:
    file = pq.ParquetFile(results_store.snapshot.root / "forecast/forecasts.parquet")
    stored = file.read(["row", "expected"])
    first_day = np.full(len(results_store.corpus), np.nan)
    first_day[stored["row"].to_numpy()] = stored["expected"].to_numpy()
    return Updater(results_store.corpus.as_of(month), first_day)
