"""Suggest the references that a draft's citing sentences seem to lack, for `citelens suggest DRAFT`.

A paper of the corpus is named by its row number. A "mention" is one citation marker in the draft's text, and
its "context" is the sentence that holds it.
"""

import numpy as np
import pandas as pd

from citelens.errors import CitelensError
from citelens.query.external_papers import ExternalPapers
from citelens.query.results_store import ResultsStore
from citelens.query.search_index import SearchIndex
from citelens.similarity.learned.paper_features import NO_PAPER

MIN_PROBABILITY = 0.04  # under the reranker's softmax, in which the papers already cited take a share too
MIN_COSINE = 0.25  # It is the threshold where the papers are ranked by text alone.


def missing_references(
    results_store: ResultsStore, search: SearchIndex, draft: ExternalPapers, top: int, rerank: bool
) -> pd.DataFrame:
    """Return up to `top` likely papers for each citing sentence, none of which the draft cites anywhere.

    Each sentence is a query, with the first paper of the corpus that it cites, or else by its words alone.
    `rerank` says whether to rank with the trained reranker or by text alone.
    """
    references = draft.references([search.month])
    sentences = _citing_sentences(draft, references)
    given_rows = sentences.cited.fillna(NO_PAPER).to_numpy(int)
    corpus_match = draft.corpus_matches[0]  # The corpus may hold a version of the draft itself.
    draft_row = NO_PAPER if corpus_match is None else corpus_match
    n_ranked = top + references.cited.nunique()  # Enough must remain once the cited papers are dropped.
    rankings = search.recommend_citations(
        given_rows, None, list(sentences.context), list(sentences.heading), draft_row, n_ranked, rerank
    )

    threshold = MIN_PROBABILITY if rerank else MIN_COSINE
    suggested_rows, suggested_scores = [], []
    for rows, scores in rankings:
        chosen = np.flatnonzero(~np.isin(rows, references.cited) & (scores >= threshold))[:top]
        suggested_rows.append(rows[chosen])
        suggested_scores.append(scores[chosen])
    n_suggestions = [len(rows) for rows in suggested_rows]
    repeated_sentences = sentences.iloc[np.repeat(np.arange(len(sentences)), n_suggestions)]
    return results_store.answer_table(
        np.concatenate(suggested_rows),
        score=np.concatenate(suggested_scores),
        section=repeated_sentences.heading.tolist(),
        sentence=repeated_sentences.context.tolist(),
    )


def _citing_sentences(draft: ExternalPapers, references: pd.DataFrame) -> pd.DataFrame:
    """Return each citing sentence's context and heading, and the first corpus paper that it cites, or NaN."""
    mentions = draft.mentions()
    if mentions.empty:
        raise CitelensError(
            f"No citing sentence was found in {draft.papers.file[0]}. Give a sentence with --context, or see "
            "what was read with `citelens parse`."
        )
    linked = references[references.cited != NO_PAPER].dropna(subset="key").drop_duplicates("key")
    mentions = mentions.merge(linked[["key", "cited"]], "left").sort_values("sentence", kind="stable")
    return mentions.groupby("sentence")[["context", "heading", "cited"]].first()
