"""Look up the stored forecasts of corpus papers, using only what was known at a given time.

A paper's row is its position in the corpus, and months are integers (12 * year + month - 1).
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from citelens.query.forecast_table import with_forecasts
from citelens.query.results_store import ResultsStore
from citelens.query.totals_table import is_totals_model_known, stored_totals_forecasts

# An answer has at least these forecast columns, also where no paper has a forecast.
FORECAST_COLUMNS = [
    "score",
    "expected",
    "low",
    "high",
    "top_chance",
    "percentile",
    "as_of",
    "counts",
    "reasons",
]


def known_forecasts(
    results_store: ResultsStore, rows: np.ndarray | Sequence[int], until_month: int | None
) -> pd.DataFrame:
    """Return the forecast columns of these papers, in their order, as known at the end of `until_month`.

    None means today. The index counts from 0. A paper that had no forecast then has missing values, and an
    empty list of reasons. All forecasts in one answer count the same kind of citations.
    """
    rows = np.asarray(rows, int)
    table = pd.DataFrame(columns=FORECAST_COLUMNS, dtype=float)
    if is_totals_model_known(results_store, until_month):
        return stored_totals_forecasts(results_store, rows)
    if results_store.has_dated_forecasts:
        forecasts = results_store.forecasts("row", rows)
        if until_month is not None:
            forecasts = forecasts[forecasts.month <= until_month]
        if len(forecasts):
            table = with_forecasts(results_store, pd.DataFrame(index=range(len(forecasts))), forecasts)
            table = table.set_axis(forecasts.row)
    table = table.reindex(rows).reset_index(drop=True).astype({"low": "Int64", "high": "Int64"})
    reasons = [found if isinstance(found, list) else [] for found in table.reasons]
    return table.assign(reasons=pd.Series(reasons, dtype=object))
