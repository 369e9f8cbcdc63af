"""A month's papers by their forecasts, all made from what was known in that month."""

import numpy as np
import pandas as pd

from citelens.answers.holdings import Holdings
from citelens.errors import CitelensError
from citelens.forecast.fused.traits import front_terms, known_terms
from citelens.forecast.terms import Text
from citelens.matrices import holders, rarity, row_range, weigh
from citelens.months import format_month

CITATION_LAG = 3  # months by which citations may trail the papers without a remark
NEAR = 0.3  # of the best cosine in the month


def citation_gap(holdings: Holdings, month: int) -> str | None:
    """Return a phrase that says how far the known citations fall short of this month, if they do."""
    saved = holdings.forecast  # Format version 1 records neither limit.
    if month > (until := saved.get("citations_until", month)) + CITATION_LAG:
        return f"known only up to {format_month(until)}"
    if month > (until := saved.get("labelled_until", month)) + CITATION_LAG:
        return f"known only for papers up to {format_month(until)}"
    return None


def counted_citations(holdings: Holdings, month: int) -> str:
    """Return a phrase that says which citations the forecasts of this month count."""
    gap = citation_gap(holdings, month)
    return f"{holdings.forecast['counted']} ({gap})" if gap else holdings.forecast["counted"]


def with_forecasts(holdings: Holdings, papers: pd.DataFrame, forecasts: pd.DataFrame) -> pd.DataFrame:
    forecasts = forecasts.reset_index(drop=True)
    as_of = forecasts.month.clip(upper=holdings.forecast["models"][-1]).tolist()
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
        counts=[counted_citations(holdings, month) for month in as_of],
        reasons=pd.Series(reasons, dtype=object),
    )


def stored(holdings: Holdings, forecasts: pd.DataFrame) -> pd.DataFrame:
    return with_forecasts(holdings, holdings.show(forecasts.row.to_numpy()), forecasts)


def digest(holdings: Holdings, month: int, topic: list[str] | None, top: int) -> pd.DataFrame:
    """`topic` is a title and an abstract."""
    months = holdings.forecast["months"]
    if month not in [*months, *holdings.forecast.get("late_months", [])]:
        span = f"{format_month(months[0])} to {format_month(months[-1])}"
        raise CitelensError(
            f"{format_month(month)} has no forecasts. Choose a month with papers, from {span}."
        )
    forecasts = holdings.forecasts("month", month)
    if topic:
        forecasts = forecasts[_near(holdings, forecasts.row.to_numpy(), topic)]
    return stored(holdings, forecasts.sort_values("prediction", ascending=False, kind="stable")[:top])


def digest_note(holdings: Holdings, month: int) -> str:
    """Return the end of a digest's heading, which says what is forecast."""
    saved = holdings.forecast
    note, late = (
        f"first-year {counted_citations(holdings, min(month, saved['models'][-1]))}",
        saved.get("late_months"),
    )
    if late and month == saved["months"][-1]:
        note += (
            f". A few papers are dated later, up to {format_month(late[-1])}; ask for their months by name"
        )
    return note


def _near(holdings: Holdings, rows: np.ndarray, topic: list[str]) -> np.ndarray:
    """By titles and abstracts. The search index has learned from later papers, so it is not used."""
    abstracts = row_range(holdings.forecast["abstracts"], 0, rows.max() + 1)
    weights = rarity(holders(abstracts), abstracts.shape[0]) ** 2  # a topic's rare words are what it is about
    asked = known_terms(front_terms([Text.of(topic)]), holdings.forecast["terms"])
    cosines = (weigh(abstracts[rows], np.sqrt(weights)) @ weigh(asked, weights).T).toarray()[:, 0]
    return cosines > NEAR * cosines.max()
