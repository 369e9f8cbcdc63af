"""A month's papers by their forecasts, all made from what was known in that month."""

import numpy as np
import pandas as pd

from citelens.answers.holdings import Holdings
from citelens.errors import CitelensError
from citelens.forecast.fused.traits import front_terms, known_terms
from citelens.forecast.terms import Text
from citelens.matrices import holders, rarity, row_range, weigh
from citelens.months import format_month

NEAR = 0.3  # of the best cosine in the month


def with_forecasts(papers: pd.DataFrame, forecasts: pd.DataFrame, counted: str) -> pd.DataFrame:
    forecasts = forecasts.reset_index(drop=True)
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
        as_of=[*map(format_month, forecasts.month)],
        counts=counted,
        reasons=pd.Series(reasons, dtype=object),
    )


def stored(holdings: Holdings, forecasts: pd.DataFrame) -> pd.DataFrame:
    return with_forecasts(holdings.show(forecasts.row.to_numpy()), forecasts, holdings.forecast["counted"])


def digest(holdings: Holdings, month: int | None, topic: list[str] | None, top: int) -> pd.DataFrame:
    """`topic` is a title and an abstract."""
    months = holdings.forecast["months"]
    if month is not None and month not in months:
        span = f"{format_month(months[0])} to {format_month(months[-1])}"
        raise CitelensError(
            f"{format_month(month)} has no forecasts. Choose a month with papers, from {span}."
        )
    forecasts = holdings.forecasts("month", month or months[-1])
    if topic:
        forecasts = forecasts[_near(holdings, forecasts.row.to_numpy(), topic)]
    return stored(holdings, forecasts.sort_values("prediction", ascending=False, kind="stable")[:top])


def digest_note(holdings: Holdings, month: int) -> str:
    """Return the end of a digest's heading, which says what is forecast."""
    return f"first-year {holdings.forecast['counted']}"


def _near(holdings: Holdings, rows: np.ndarray, topic: list[str]) -> np.ndarray:
    """By titles and abstracts. The search index has learned from later papers, so it is not used."""
    abstracts = row_range(holdings.forecast["abstracts"], 0, rows.max() + 1)
    weights = rarity(holders(abstracts), abstracts.shape[0]) ** 2  # a topic's rare words are what it is about
    asked = known_terms(front_terms([Text.of(topic)]), holdings.forecast["terms"])
    cosines = (weigh(abstracts[rows], np.sqrt(weights)) @ weigh(asked, weights).T).toarray()[:, 0]
    return cosines > NEAR * cosines.max()
