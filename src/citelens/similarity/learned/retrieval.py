"""Retrieve a few hundred candidate papers for each query, and compute their features for the reranker.

This is the first stage of a retrieve-and-rerank system. A query asks what to cite beside a "given" paper in
a citing sentence, its "context". A "signal" is one simple score of every paper against each query, such as a
TF-IDF cosine or a co-citation count. A fixed weighted sum of some signals picks the candidates.

A paper is named by its row number in the corpus, where the oldest come first. Stored networks depend on the
order of the features, but not on their names.
"""

import numpy as np

from citelens.similarity.facets import FACETS
from citelens.similarity.learned.cocitation_stats import Cocitations
from citelens.similarity.learned.context_features import context_features
from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.similarity.learned.neighbour_features import neighbour_features
from citelens.similarity.learned.paper_features import NO_PAPER, PaperFeatures
from citelens.similarity.learned.query_batch import QueryBatch
from citelens.similarity.learned.recency import months_between, recency_weights
from citelens.similarity.learned.signals import (
    Features,
    damp,
    find_similar_sentences,
    graph_signals,
    relative_to_best,
    text_signals,
)
from citelens.text.matrices import top_k_columns

N_CANDIDATES = 320  # for each query
POPULARITY_WEIGHT = np.float32(0.02)  # of the log citation count, in the retrieval score
EXCLUSION_PENALTY = np.float32(99)  # It is far more than any retrieval score.
# The signals that make up the retrieval score, with their weights. Each is first scaled to a maximum of 1.
_RETRIEVAL_WEIGHTS = {
    "enumeration": 2,
    "paper cosine": 1.5,
    "cocitation profile": 1,
    "facets": 2,
    "whole": 0.7,
    "anchor text": 1,
    "context, anchor text": 1,
    "context, abstract": 0.7,
    "nearest sentences": 0.7,
    "cites": 0.2,
    "neighbours' cocitation profile": 0.3,
    "cocitation profile, facets": 0.3,
}


def retrieve_candidates(
    queries: QueryBatch,
    candidates: PaperFeatures,
    cocitations: Cocitations,
    encoder: FacetEncoder,
    n_known: int,
    min_candidates: int = 0,
) -> tuple[np.ndarray, Features]:
    """Return the [query, candidate] rows of the retrieved papers, in ascending order, and their features.

    `candidates` holds the transposed features of all the corpus's papers, of which only the first `n_known`
    may be retrieved. The first feature is the retrieval score. One that needs an unknown month is NaN.
    """
    similar_sentences = find_similar_sentences(queries, cocitations)
    signals = text_signals(queries, candidates, cocitations, encoder, similar_sentences, n_known)
    signals |= graph_signals(queries, candidates, cocitations)

    excluded = queries.excluded(candidates.n_papers)[:, :n_known]
    citation_counts = cocitations.groups["paper"].counts[:n_known]
    retrieval_score = POPULARITY_WEIGHT * np.log1p(citation_counts) - EXCLUSION_PENALTY * excluded
    for name, weight in _RETRIEVAL_WEIGHTS.items():
        values = np.where(excluded, 0, signals[name][:, :n_known])
        retrieval_score += values * (weight / (values.max(1, keepdims=True) + 1e-6))
    n_available = max(1, n_known - excluded.sum(1).max())
    n_retrieved = min(max(N_CANDIDATES, min_candidates), n_available)
    rows = np.sort(top_k_columns(retrieval_score, n_retrieved), axis=1)

    features = {"retrieval score": np.take_along_axis(retrieval_score, rows, 1) / 10}
    flat_indices = rows + candidates.n_papers * np.arange(len(rows))[:, None]
    for name, values in signals.items():
        features[name] = damp(values.ravel()[flat_indices])
    features |= relative_to_best({name: features[name] for name in signals if name in _RETRIEVAL_WEIGHTS})
    features |= _popularity_features(queries, cocitations, rows)
    features |= _age_features(queries, candidates.months[rows])
    features |= _query_features(queries, cocitations)
    if cocitations.word_shares is not None:  # An index of the first release has a network without these.
        features |= context_features(queries, candidates, cocitations, signals, similar_sentences, rows)
        features |= neighbour_features(queries, candidates, cocitations, signals, rows)
    return rows, features


def stack_features(features: Features) -> np.ndarray:
    """Return the features as one [query, candidate, feature] array, in half precision to save memory."""
    stacked = np.stack(np.broadcast_arrays(*features.values()), dtype=np.float16, casting="unsafe")
    return stacked.transpose(1, 2, 0)


def _popularity_features(queries: QueryBatch, cocitations: Cocitations, rows: np.ndarray) -> Features:
    """Describe how often, and how recently, the candidates in `rows` have been cited."""
    features = {
        f"{level} count": np.log1p(cocitations.groups[level].counts)[rows]
        for level in ("enumeration", "sentence", "paper")
    }
    citing_papers = cocitations.groups["paper"]
    months, month_of_query = np.unique(queries.months, return_inverse=True)
    recency = recency_weights(citing_papers.months, months)  # [citing paper, month]
    recent_citations = (citing_papers.members_transposed @ recency)[rows, month_of_query[:, None]]
    recent_papers = recency.sum(0)[month_of_query, None]
    features["recent citations"] = np.log1p(recent_citations)
    features["share of recent citations"] = np.log1p(1000 * recent_citations / (recent_papers + 10))
    return features


def _age_features(queries: QueryBatch, candidate_months: np.ndarray) -> Features:
    """Describe each candidate's age when the query is asked, and its gap in months from the given paper."""
    ages = months_between(candidate_months, queries.months[:, None])
    gaps = np.where(_lacks_given(queries), 0, months_between(queries.given.months[:, None], candidate_months))
    return {
        "age": np.log1p(np.maximum(ages, 0)),
        "age if negative": np.log1p(np.maximum(-ages, 0)),
        "age below 0": np.heaviside(-ages, 0),
        "age gap": np.log1p(np.abs(gaps)),
        "age gap's sign": np.tanh(gaps / 12),
    }


def _query_features(queries: QueryBatch, cocitations: Cocitations) -> Features:
    """Describe each query alone: its given paper, its context's length, and its section's heading."""
    features = {
        "none given": _lacks_given(queries),
        "context's length": np.log1p(np.diff(queries.contexts.indptr))[:, None],
    }
    in_corpus = queries.given_rows != NO_PAPER
    for level in ("enumeration", "paper"):
        log_counts = np.log1p(cocitations.groups[level].counts)
        features[f"given's {level} count"] = (log_counts[queries.given_rows] * in_corpus)[:, None]
    for facet, name in enumerate(FACETS):
        features[f"context under {name}"] = (queries.heading_facets == facet)[:, None]
    return features


def _lacks_given(queries: QueryBatch) -> np.ndarray:
    """Return a [query, 1] mask of the queries that have no given paper."""
    return ~queries.given.facets.any((0, 2)).reshape(-1, 1)
