"""Rank one month's papers by their forecast citations, for `citelens digest`.

The workflow has stored each forecast, made from what was known in the paper's month. The optional topic
filter uses nothing later either. Months are integers (12 * year + month - 1), and a paper's row is its
position in the corpus, which is sorted by date.
"""

import numpy as np
import pandas as pd

from citelens.errors import CitelensError
from citelens.forecast.fused.attributes import count_abstract_terms, select_terms
from citelens.forecast.terms import HashedText
from citelens.query.forecast_table import counted_citations, stored_forecasts
from citelens.query.results_store import ResultsStore
from citelens.text.matrices import row_slice
from citelens.text.months import format_month
from citelens.text.tfidf import document_frequency, idf, tfidf

MIN_COSINE_SHARE = 0.3  # A paper is on the topic if its cosine is over this share of the month's best.


def digest(results_store: ResultsStore, month: int, topic: list[str] | None, top: int) -> pd.DataFrame:
    """Return the month's `top` papers by forecast. `topic`, a title and an abstract, filters them first."""
    months = results_store.forecast["months"]
    late_months = results_store.forecast.get("late_months", [])  # These hold a few papers dated far ahead.
    if month not in months and month not in late_months:
        span = f"{format_month(months[0])} to {format_month(months[-1])}"
        raise CitelensError(
            f"{format_month(month)} has no forecasts. Choose a month with papers, from {span}."
        )
    forecasts = results_store.forecasts("month", month)
    if topic:
        forecasts = forecasts[_is_on_topic(results_store, forecasts.row.to_numpy(), topic)]
    best = forecasts.sort_values("prediction", ascending=False, kind="stable")[:top]
    return stored_forecasts(results_store, best)


def digest_note(results_store: ResultsStore, month: int) -> str:
    """Return the end of a digest's heading, which says what is forecast."""
    saved = results_store.forecast
    note = f"first-year {counted_citations(results_store, min(month, saved['models'][-1]))}"
    late_months = saved.get("late_months")
    if late_months and month == saved["months"][-1]:
        latest = format_month(late_months[-1])
        note += f". A few papers are dated later, up to {latest}; ask for their months by name"
    return note


def _is_on_topic(results_store: ResultsStore, rows: np.ndarray, topic: list[str]) -> np.ndarray:
    """Return a mask of the papers whose title and abstract are close to the topic, by TF-IDF cosine.

    The search index has learned from later papers, so it is not used, and the IDF ends at the last row given.
    """
    abstracts = row_slice(results_store.forecast["abstracts"], 0, rows.max() + 1)  # [paper, term]
    # The topic gets the squared IDF, because its rare words are what it is about.
    squared_idf = idf(document_frequency(abstracts), abstracts.shape[0]) ** 2
    topic_terms = select_terms(count_abstract_terms([HashedText.of(topic)]), results_store.forecast["terms"])
    paper_vectors = tfidf(abstracts[rows], np.sqrt(squared_idf))
    cosines = (paper_vectors @ tfidf(topic_terms, squared_idf).T).toarray()[:, 0]
    return cosines > MIN_COSINE_SHARE * cosines.max()
