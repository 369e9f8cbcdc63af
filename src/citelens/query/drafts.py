"""The references that a draft's citing sentences seem to lack."""

import numpy as np
import pandas as pd

from citelens.errors import CitelensError
from citelens.query.external_papers import ExternalPapers
from citelens.query.results_store import ResultsStore
from citelens.query.search_index import SearchIndex
from citelens.similarity.learned.paper_features import NO_PAPER

LIKELY = 0.04  # of the reranker's belief, which the papers already cited share in
MIN_COSINE = 0.25  # in its place, where the papers are ranked by text


def missing_references(
    results_store: ResultsStore, search: SearchIndex, draft: ExternalPapers, top: int, rerank: bool
) -> pd.DataFrame:
    """Each sentence asks with the first corpus paper that it cites, or by its words alone."""
    references, mentions = draft.references([search.month]), draft.mentions()
    if mentions.empty:
        raise CitelensError(
            f"No citing sentence was found in {draft.papers.file[0]}. Give a sentence with --context, or see "
            "what was read with `citelens parse`."
        )
    linked = references[references.cited != NO_PAPER].dropna(subset="key").drop_duplicates("key")
    mentions = mentions.merge(linked[["key", "cited"]], "left").sort_values("sentence", kind="stable")
    sentences = mentions.groupby("sentence")[["context", "heading", "cited"]].first()
    given, corpus_match = sentences.cited.fillna(NO_PAPER).to_numpy(int), draft.corpus_matches[0]
    itself, wanted = NO_PAPER if corpus_match is None else corpus_match, top + references.cited.nunique()
    answers = search.beside(given, None, [*sentences.context], [*sentences.heading], itself, wanted, rerank)
    least = LIKELY if rerank else MIN_COSINE
    kept = [
        np.flatnonzero(~np.isin(rows, references.cited) & (shares >= least))[:top] for rows, shares in answers
    ]
    rows, shares = (
        np.concatenate([answer[i][own] for answer, own in zip(answers, kept, strict=True)]) for i in (0, 1)
    )
    where = sentences.iloc[np.repeat(np.arange(len(kept)), [*map(len, kept)])]
    return results_store.show(
        rows, score=shares, section=where.heading.tolist(), sentence=where.context.tolist()
    )
