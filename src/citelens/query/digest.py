"""A month's papers by their forecasts, all made from what was known in that month."""

import numpy as np
import pandas as pd

from citelens.errors import CitelensError
from citelens.forecast.fused.attributes import front_terms, known_terms
from citelens.forecast.terms import HashedText
from citelens.query.results_store import ResultsStore
from citelens.text.matrices import row_slice
from citelens.text.months import format_month
from citelens.text.tfidf import document_frequency, idf, tfidf

CITATION_LAG = 3  # months by which citations may trail the papers without a remark
NEAR = 0.3  # of the best cosine in the month


def citation_gap(results_store: ResultsStore, month: int) -> str | None:
    """Return a phrase that says how far the known citations fall short of this month, if they do."""
    saved = results_store.forecast  # Format version 1 records neither limit.
    if month > (until := saved.get("citations_until", month)) + CITATION_LAG:
        return f"known only up to {format_month(until)}"
    if month > (until := saved.get("labelled_until", month)) + CITATION_LAG:
        return f"known only for papers up to {format_month(until)}"
    return None


def counted_citations(results_store: ResultsStore, month: int) -> str:
    """Return a phrase that says which citations the forecasts of this month count."""
    gap = citation_gap(results_store, month)
    return f"{results_store.forecast['counted']} ({gap})" if gap else results_store.forecast["counted"]


def with_forecasts(
    results_store: ResultsStore, papers: pd.DataFrame, forecasts: pd.DataFrame
) -> pd.DataFrame:
    forecasts = forecasts.reset_index(drop=True)
    as_of = forecasts.month.clip(upper=results_store.forecast["models"][-1]).tolist()
    reasons = [
        [
            {
                "kind": r["kind"],
                "name": r["name"],
                "section": None if pd.isna(r["section"]) else int(r["section"]),
                "factor": float(np.exp(r["effect"])),
            }
            for r in own
        ]
        for own in forecasts.reasons
    ]
    return papers.assign(
        score=forecasts.prediction,
        **forecasts[["expected", "low", "high", "top_chance", "percentile"]],
        as_of=[*map(format_month, as_of)],
        counts=[counted_citations(results_store, month) for month in as_of],
        reasons=pd.Series(reasons, dtype=object),
    )


def stored_forecasts(results_store: ResultsStore, forecasts: pd.DataFrame) -> pd.DataFrame:
    return with_forecasts(results_store, results_store.show(forecasts.row.to_numpy()), forecasts)


def digest(results_store: ResultsStore, month: int, topic: list[str] | None, top: int) -> pd.DataFrame:
    """`topic` is a title and an abstract."""
    months = results_store.forecast["months"]
    if month not in [*months, *results_store.forecast.get("late_months", [])]:
        span = f"{format_month(months[0])} to {format_month(months[-1])}"
        raise CitelensError(
            f"{format_month(month)} has no forecasts. Choose a month with papers, from {span}."
        )
    forecasts = results_store.forecasts("month", month)
    if topic:
        forecasts = forecasts[_near(results_store, forecasts.row.to_numpy(), topic)]
    return stored_forecasts(
        results_store, forecasts.sort_values("prediction", ascending=False, kind="stable")[:top]
    )


def digest_note(results_store: ResultsStore, month: int) -> str:
    """Return the end of a digest's heading, which says what is forecast."""
    saved = results_store.forecast
    note, late = (
        f"first-year {counted_citations(results_store, min(month, saved['models'][-1]))}",
        saved.get("late_months"),
    )
    if late and month == saved["months"][-1]:
        note += (
            f". A few papers are dated later, up to {format_month(late[-1])}; ask for their months by name"
        )
    return note


def _near(results_store: ResultsStore, rows: np.ndarray, topic: list[str]) -> np.ndarray:
    """By titles and abstracts. The search index has learned from later papers, so it is not used."""
    abstracts = row_slice(results_store.forecast["abstracts"], 0, rows.max() + 1)
    weights = (
        idf(document_frequency(abstracts), abstracts.shape[0]) ** 2
    )  # a topic's rare words are what it is about
    asked = known_terms(front_terms([HashedText.of(topic)]), results_store.forecast["terms"])
    cosines = (tfidf(abstracts[rows], np.sqrt(weights)) @ tfidf(asked, weights).T).toarray()[:, 0]
    return cosines > NEAR * cosines.max()
