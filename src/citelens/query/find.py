"""Find papers by an id, a title or some words."""

from typing import TYPE_CHECKING

import pandas as pd

from citelens.query.answers import with_about

if TYPE_CHECKING:
    from citelens.query.lens import Lens

CLOSE_TITLE_PERCENT = 92  # A title more similar than this comes before matches by topic.


def find(lens: "Lens", text: str, top: int) -> pd.DataFrame:
    """Return the paper with this id, or else those with a title like the text and those on its topic."""
    row = lens.resolver.by_id(text)
    scores = _search(lens, text, top) if row is None else {row: 1.0}
    table = lens.results_store.answer_table(list(scores)[:top], score=list(scores.values())[:top])
    return with_about(table, f"Papers for '{text}'")


def _search(lens: "Lens", text: str, top: int) -> dict[int, float]:
    """Return scores by row: close titles first, then papers on the topic, then looser titles."""
    titles = lens.resolver.similar_titles(text)
    scores = {row: min(1, percent / 100) for percent, row in titles if percent > CLOSE_TITLE_PERCENT}
    for row, score in zip(*lens.index.search_words(text, top), strict=True):
        scores.setdefault(row, score)
    if len(scores) < top:
        for percent, row in titles:
            scores.setdefault(row, percent / 1000)
    return scores
