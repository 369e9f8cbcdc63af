"""Find the papers that are like a given one, overall or in one facet, for `citelens similar`."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from citelens.errors import CitelensError
from citelens.query.answers import (
    WHY_BY_TEXT,
    no_known_word,
    ranking_score_name,
    with_about,
    with_query_columns,
)
from citelens.query.vectors import words_alone_note
from citelens.search.reranker_choice import PAPER

if TYPE_CHECKING:
    from citelens.query.lens import Lens, Name
    from citelens.search.facet_similarity import GivenPapers


def similar(
    lens: "Lens", paper: "Name", same: str | None, different: str | None, text_only: bool, top: int
) -> pd.DataFrame:
    """Return the papers most like this one: overall, or in the facet `same` and not in `different`."""
    if same and same == different:
        raise CitelensError(f"Papers cannot be both alike and unlike in {same}. Name two facets.")
    query = lens.query_paper(paper)
    if query.parsed_file:
        # Its references are linked only for a contrast, where they tell the senses of a word apart.
        cited = np.array(query.parsed_file.references([lens.index.month]).cited if different else [], int)
        parts = query.parsed_file.texts(masked=True)[0]
        given = lens.index.external_paper(parts, query.row, cited=cited[cited >= 0])
    else:
        given = lens.index.corpus_papers([query.row])

    wants_citations = not (same or different or text_only or query.parsed_file)
    why_by_text = _why_by_text(lens, query.row) if wants_citations else ""
    rerank = wants_citations and not why_by_text
    if rerank:
        rows, scores = lens.index.recommend_citations(
            np.array([query.row]), given, [""], [""], query.row, top, rerank=True
        )[0]
        about = f"Papers like '{query.title}' in text and citations"
    else:
        rows, scores = lens.index.most_similar(given, query.row, same, different, top)
        about = f"Papers like '{query.title}' in {same or 'text'}"
        if different:
            about += f", unlike it in {different}"
        if notes := list(filter(None, [why_by_text, _words_note(lens, given)])):
            about += f" ({'; '.join(notes)})"
    if not len(rows) and not given.features.whole.nnz:
        raise no_known_word(lens.results_store, f"'{query.title}'")
    table = lens.index.explain(rows, scores, given, same)
    return with_about(with_query_columns(lens.results_store, table, query), about, ranking_score_name(rerank))


def _why_by_text(lens: "Lens", row: int) -> str:
    """Return why the reranker is not used for a paper of the corpus, or "" if it is."""
    if not lens.index.reranks(PAPER):
        return WHY_BY_TEXT
    return "" if lens.index.is_cited(row) else "no paper of this corpus cites it"


def _words_note(lens: "Lens", given: "GivenPapers") -> str:
    """Return why the papers were compared by their words alone, or "" if their meaning counted too."""
    if given.profiles and given.profiles.meaning.any():
        return ""
    return words_alone_note(lens.results_store) or "by words alone, because the encoder cannot read it"
