"""Turn a model's forecasts into the columns that `score` and `digest` show, and say what they count.

A forecast is of the citations in a paper's first year. There is one model for each month, trained on what was
known then. Months are integers (12 * year + month - 1), and a paper's row is its position in the corpus.
"""

import math
from typing import Any

import numpy as np
import pandas as pd

from citelens.query.results_store import ResultsStore
from citelens.text.months import format_month

CITATION_LAG = 3  # Citation data may end this many months before the papers without a remark.
WITHOUT_AUTHORS = ["score_without_authors", "expected_without_authors", "percentile_without_authors"]


def citation_gap(results_store: ResultsStore, month: int) -> str | None:
    """Return a phrase that says how far the known citations fall short of this month, if they do."""
    saved = results_store.forecast  # Results of the first release record neither limit.
    citations_until = saved.get("citations_until", month)
    if month > citations_until + CITATION_LAG:
        return f"known only up to {format_month(citations_until)}"
    labelled_until = saved.get("labelled_until", month)
    if month > labelled_until + CITATION_LAG:
        return f"known only for papers up to {format_month(labelled_until)}"
    return None


def counted_citations(results_store: ResultsStore, month: int) -> str:
    """Return a phrase that says which citations the forecasts of this month count."""
    counted = results_store.forecast["counted"]
    gap = citation_gap(results_store, month)
    return f"{counted} ({gap})" if gap else counted


def with_forecasts(
    results_store: ResultsStore, papers: pd.DataFrame, forecasts: pd.DataFrame
) -> pd.DataFrame:
    """Add the forecast columns to a table of papers. Both tables list the same papers in the same order.

    `score` is the predicted log(citations + 1), and `expected` is the mean count. `low` and `high` bound its
    80% interval, and `top_chance` is the probability of being in the month's top tenth. `as_of` is the month
    of the model, and `counts` says which citations are counted. `baseline` times the factors of all the
    `reasons` is `expected`. The columns WITHOUT_AUTHORS are missing in forecasts of the first release.
    """
    forecasts = forecasts.reset_index(drop=True)
    as_of = forecasts.month.clip(upper=results_store.forecast["models"][-1]).tolist()
    reasons = [[_with_factor(reason) for reason in paper_reasons] for paper_reasons in forecasts.reasons]
    products = [math.prod(reason["factor"] for reason in paper_reasons) for paper_reasons in reasons]
    return papers.assign(
        score=forecasts.prediction,
        **forecasts[["expected", "low", "high", "top_chance", "percentile"]],
        as_of=[format_month(month) for month in as_of],
        counts=[counted_citations(results_store, month) for month in as_of],
        reasons=pd.Series(reasons, dtype=object),
        baseline=forecasts.expected / np.array(products),
        **forecasts.reindex(columns=WITHOUT_AUTHORS),
    )


def stored_forecasts(results_store: ResultsStore, forecasts: pd.DataFrame) -> pd.DataFrame:
    """Return the answer table for forecasts that the workflow stored, which name their papers by `row`."""
    return with_forecasts(results_store, results_store.answer_table(forecasts.row.to_numpy()), forecasts)


def _with_factor(reason: dict[str, Any]) -> dict[str, Any]:
    """Replace a feature's or section's log effect by the factor by which it moves the expected count."""
    return {
        "kind": reason["kind"],
        "name": reason["name"],
        "section": None if pd.isna(reason["section"]) else int(reason["section"]),
        "factor": float(np.exp(reason["effect"])),
        "details": list(reason.get("details", [])),
    }
