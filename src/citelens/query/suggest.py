"""Say what to cite in a draft, in a sentence, or beside a given paper, for `citelens suggest`."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from citelens.errors import CitelensError
from citelens.query.answers import (
    DEFAULT_TOP,
    NOT_IN_CORPUS,
    QueryPaper,
    no_known_word,
    ranking_score_name,
    with_about,
    with_query_columns,
    with_ranking_note,
)
from citelens.query.results_store import ResultsStore
from citelens.query.suggestions.drafts import read_context
from citelens.query.suggestions.field import (
    FOR_SENTENCES,
    field_signs,
    is_in_field,
    meaning_of,
    other_field_note,
)
from citelens.search.reranker_choice import PAPER, PAPER_AND_SENTENCE
from citelens.search.vocabulary import content_terms

if TYPE_CHECKING:
    from citelens.query.lens import Lens, Name

DEFAULT_FOR_DRAFT = 20
MIN_TERMS_TO_JUDGE = 3  # A shorter context beside a paper is a hint, which is too short to tell its field.


def suggest(lens: "Lens", paper: "Name | None", context: str | None, top: int | None) -> pd.DataFrame:
    """Return the works that a draft lacks, or those to cite in a sentence, or beside a paper in one."""
    if paper is None:
        if not any(map(str.isalpha, context or "")):
            raise CitelensError("Give a draft, a paper, or a sentence with --context.")
        from citelens.query.suggestions.answer import missing_works

        table = missing_works(lens.results_store, read_context(context or ""), top or DEFAULT_TOP)
        return table.assign(query_id=None, query_title=None)

    query = lens.query_paper(paper)
    if query.parsed_file and context is None:
        from citelens.query.suggestions.answer import draft_of, missing_works

        table = missing_works(lens.results_store, draft_of(query.parsed_file), top or DEFAULT_FOR_DRAFT)
    else:
        table = _beside_paper(lens, query, context, top)
    return with_query_columns(lens.results_store, table, query)


def _is_from_another_field(results_store: ResultsStore, context: str) -> bool:
    """Return whether a sentence is far from the corpus's field. A merely vague one is not."""
    sentence = read_context(context)
    is_usual = field_signs(results_store, sentence, None).typicality >= FOR_SENTENCES.neutral_typicality
    if is_usual or len(content_terms(sentence.topic)) < MIN_TERMS_TO_JUDGE:
        return False  # Most sentences end here, so the encoder need not be loaded.
    signs = field_signs(results_store, sentence, meaning_of(results_store, sentence))
    return not is_in_field(signs, is_sentence=True)


def _beside_paper(lens: "Lens", query: QueryPaper, context: str | None, top: int | None) -> pd.DataFrame:
    """Return the corpus papers to cite beside this one, in the sentence `context` if there is one."""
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
    if context and _is_from_another_field(lens.results_store, context):
        rows, scores, about = rows[:0], scores[:0], other_field_note(lens.results_store, "the sentence")
    return with_about(lens.index.explain(rows, scores, given, None), about, ranking_score_name(rerank))
