"""Say which papers to cite beside a given one, or in a draft, for `citelens suggest`."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from citelens.query.answers import (
    DEFAULT_TOP,
    NOT_IN_CORPUS,
    no_known_word,
    with_about,
    with_query_columns,
    with_ranking_note,
)
from citelens.search.reranker_choice import PAPER, PAPER_AND_SENTENCE, SENTENCE

if TYPE_CHECKING:
    from citelens.query.lens import Lens, Name

DEFAULT_PER_SENTENCE = 3  # Each citing sentence of a draft gets up to this many suggestions.


def suggest(lens: "Lens", paper: "Name", context: str | None, top: int | None) -> pd.DataFrame:
    """Return the papers to cite beside this one in the sentence `context`, or those that a draft lacks."""
    query = lens.query_paper(paper)
    if query.parsed_file and context is None:
        from citelens.query.drafts import missing_references

        rerank = lens.index.reranks(PAPER_AND_SENTENCE, SENTENCE)
        table = missing_references(
            lens.results_store, lens.index, query.parsed_file, top or DEFAULT_PER_SENTENCE, rerank
        )
        about = with_ranking_note(f"References that '{query.title}' may lack", rerank)
        return with_about(with_query_columns(lens.results_store, table, query), about)

    query_rows = np.array([query.row])
    if query.parsed_file and query.row == NOT_IN_CORPUS:
        cited = query.parsed_file.references([lens.index.month]).cited
        parts = query.parsed_file.texts(masked=True)[0]
        given = lens.index.external_paper(
            parts, query.row, query.parsed_file.papers.authors[0], cited[cited >= 0]
        )
    else:
        given = lens.index.corpus_papers(query_rows)
    has_sentence = lens.index.knows_a_word(context or "")
    if not given.features.whole.nnz and not has_sentence:
        raise no_known_word(
            lens.results_store, f"'{query.title}' or the sentence" if context else f"'{query.title}'"
        )

    rerank = lens.index.reranks(PAPER_AND_SENTENCE if has_sentence else PAPER)
    rows, scores = lens.index.recommend_citations(
        query_rows, given, [context or ""], [""], query.row, top or DEFAULT_TOP, rerank
    )[0]
    about = with_ranking_note(f"To cite beside '{query.title}'", rerank)
    if context and not has_sentence:
        about += ". The index knows no word of the sentence, so only the paper counts"
    table = lens.index.explain(rows, scores, given, None)
    return with_about(with_query_columns(lens.results_store, table, query), about)
