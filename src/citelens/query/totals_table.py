"""Give the answer columns of forecasts by the current model, where that has learned from citation totals.

A paper's row is its position in the corpus, and months are integers (12 * year + month - 1).
"""

from typing import Any

import numpy as np
import pandas as pd

from citelens.query.results_store import ResultsStore
from citelens.text.months import format_month


def is_totals_model_known(results_store: ResultsStore, month: int | None) -> bool:
    """Return whether there is a model of the totals that existed in this month, or else today."""
    if not results_store.has_totals_model:
        return False
    return month is None or month >= results_store.forecast_summary["totals"]["known_from"]


def totals_counted(results_store: ResultsStore) -> str:
    """Return a phrase that says which citations the model counts."""
    # The baseline that stands in for a `fused` model counts what that model did.
    return results_store.forecast_summary["totals"]["counted"] or results_store.forecast["counted"]


def stored_totals_forecasts(results_store: ResultsStore, rows: np.ndarray) -> pd.DataFrame:
    """Return the forecast columns of these corpus papers, in their order. The index counts from 0."""
    forecasts = results_store.totals_forecasts(rows).set_index("row").loc[rows].reset_index(drop=True)
    reasons = [list(map(_plain_reason, paper_reasons)) for paper_reasons in forecasts.reasons]
    return with_totals_columns(
        results_store, forecasts.assign(reasons=pd.Series(reasons, dtype=object)), rows
    )


def with_totals_columns(
    results_store: ResultsStore, forecasts: pd.DataFrame, rows: np.ndarray
) -> pd.DataFrame:
    """Add the model's month and what it counts, and the real totals of the papers that have a row."""
    totals = results_store.cited_by.reindex(rows).set_axis(forecasts.index)
    return forecasts.assign(
        as_of=format_month(results_store.forecast_summary["totals"]["as_of"]),
        counts=totals_counted(results_store),
        cited_by=totals.cited_by.astype("Int64"),
        cited_by_date=totals.cited_by_date,
    )


def _plain_reason(reason: dict[str, Any]) -> dict[str, Any]:
    """Return a reason that was read from Parquet with Python's own types, as JSON needs."""
    section = None if pd.isna(reason["section"]) else int(reason["section"])
    return reason | {"section": section, "details": list(reason["details"])}
