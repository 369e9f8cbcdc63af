"""Describe each retrieved candidate by the papers around the query: how they cite, and what they resemble.

These features help most where the given paper or the candidate is too new to have been cited with the other.
Each is [query, candidate]. `rows` holds the row numbers of the retrieved papers in that shape, and
`candidates` the transposed features of all papers.
"""

import numpy as np

from citelens.similarity.facets import FACETS
from citelens.similarity.learned.cocitation_stats import Cocitations, Groups
from citelens.similarity.learned.paper_features import PaperFeatures, one_hot_rows
from citelens.similarity.learned.query_batch import QueryBatch
from citelens.similarity.learned.recency import recency_of_entries
from citelens.similarity.learned.signals import (
    Features,
    Signals,
    at_rows,
    context_weights,
    damp,
    neighbour_weights,
    relative_to_best,
    size_weights,
)
from citelens.text.matrices import (
    Matrix,
    normalize_rows,
    row_indices,
    scale_rows,
    sum_along,
    with_data,
)
from citelens.text.months import UNKNOWN

NEAREST_CITING_PAPERS = 60  # The citing papers that are most like a query vote for what they cite.
CONTEXT_SHARPNESS = 4  # A paper that cites the given one weighs e to this times its cosine with the context.


def neighbour_features(
    queries: QueryBatch,
    candidates: PaperFeatures,
    cocitations: Cocitations,
    signals: Signals,
    rows: np.ndarray,
) -> Features:
    """Return the features. `signals` are the query's scores of all papers."""
    given_one_hot = one_hot_rows(queries.given_rows, candidates.n_papers)
    return {
        **_direct_citation_features(queries, given_one_hot, cocitations, rows),
        **_collaborative_features(
            queries, given_one_hot, candidates, cocitations.groups["paper"], signals, rows
        ),
        **_random_walk_features(given_one_hot, cocitations, rows),
        **_meaning_features(queries, given_one_hot, candidates, cocitations, rows),
        **_standing_features(candidates, cocitations, rows),
    }


def _direct_citation_features(
    queries: QueryBatch, given_one_hot: Matrix, cocitations: Cocitations, rows: np.ndarray
) -> Features:
    """Describe how the given paper cites each candidate, and how each candidate cites the given paper."""
    n_papers = given_one_hot.shape[1]
    sentences, enumerations = cocitations.groups["sentence"], cocitations.groups["enumeration"]
    sentence_writers = one_hot_rows(sentences.citing, n_papers)  # [sentence, paper]
    enumeration_writers = one_hot_rows(enumerations.citing, n_papers)
    in_given = (sentence_writers @ given_one_hot.T).T.tocsr()  # [query, sentence]
    about_given = given_one_hot @ sentences.members_transposed

    def by_context(matches: Matrix) -> Matrix:
        return with_data(matches, context_weights(matches, sentences, queries.contexts))

    scores = {
        "cites in a similar context": by_context(in_given) @ sentences.members,
        "cited by, in a similar context": by_context(about_given) @ sentence_writers,
        "cited by, in a short sentence": with_data(about_given, size_weights(about_given, sentences))
        @ sentence_writers,
        "cites in an enumeration": (enumeration_writers @ given_one_hot.T).T @ enumerations.members,
        "cited by, in an enumeration": given_one_hot @ enumerations.members_transposed @ enumeration_writers,
    }
    return {name: damp(at_rows(values, rows)) for name, values in scores.items()}


def _collaborative_features(
    queries: QueryBatch,
    given_one_hot: Matrix,
    candidates: PaperFeatures,
    citing_papers: Groups,
    signals: Signals,
    rows: np.ndarray,
) -> Features:
    """Return how much the papers that are like the query cite each candidate, on average."""
    by_given = signals["facets"][:, citing_papers.citing]  # [query, citing paper]
    by_context = signals["context, facets"][:, citing_papers.citing] / len(FACETS)
    references = candidates.cites[:, citing_papers.citing].T.tocsr()  # [citing paper, cited paper]

    def recent(weights: Matrix) -> Matrix:
        recency = recency_of_entries(weights, citing_papers.months, queries.months)
        return with_data(weights, weights.data * np.sqrt(recency))

    def mean_citations(weights: Matrix) -> np.ndarray:
        return damp(5 * at_rows(scale_rows(weights, 1 / (sum_along(weights) + 1e-6)) @ references, rows))

    citers = given_one_hot @ citing_papers.members_transposed
    citers = with_data(citers, np.exp(CONTEXT_SHARPNESS * by_context[row_indices(citers), citers.indices]))
    like_query = neighbour_weights(by_given + by_context, NEAREST_CITING_PAPERS)
    features = {
        "recent papers like the given and the context": mean_citations(recent(like_query)),
        "given's recent citing papers like the context": mean_citations(recent(citers)),
    }
    like_given = neighbour_weights(by_given, NEAREST_CITING_PAPERS)
    return features | relative_to_best(features) | {"papers like the given": mean_citations(like_given)}


def _random_walk_features(given_one_hot: Matrix, cocitations: Cocitations, rows: np.ndarray) -> Features:
    """Return the chances that a walk between papers that are enumerated together joins the two."""
    one_step = given_one_hot @ cocitations.transitions
    chances = {
        "enumeration walk": one_step,
        "enumeration walk of two steps": one_step @ cocitations.transitions,
        "enumeration walk back": (cocitations.transitions @ given_one_hot.T).T,
    }
    return {name: damp(30 * at_rows(values, rows)) for name, values in chances.items()}


def _meaning_features(
    queries: QueryBatch,
    given_one_hot: Matrix,
    candidates: PaperFeatures,
    cocitations: Cocitations,
    rows: np.ndarray,
) -> Features:
    """Compare the sentence encoder's vectors. Without an encoder, these features are all zero."""
    profile = given_one_hot @ cocitations.profile
    centroids = normalize_rows(with_data(profile, profile.data**2) @ candidates.meaning)
    cosines = at_rows(queries.given.meaning @ candidates.meaning.T, rows)
    return {
        "meaning": cosines,
        **relative_to_best({"meaning": cosines.clip(0)}),
        "cocitation profile, meaning": at_rows(centroids @ candidates.meaning.T, rows),
    }


def _standing_features(candidates: PaperFeatures, cocitations: Cocitations, rows: np.ndarray) -> Features:
    """Describe what foretells a candidate's citations before it has many, whatever the query."""
    citing_papers = cocitations.groups["paper"]
    citations_by_author = candidates.authors @ citing_papers.counts
    months = candidates.months[rows]
    n_later_papers = len(citing_papers.months) - np.searchsorted(np.sort(citing_papers.months), months)
    citation_rate = 300 * (citing_papers.counts[rows] + 0.5) / (n_later_papers + 100)
    n_references = np.bincount(candidates.cites.indices, minlength=candidates.n_papers)
    leads, trails = sum_along(cocitations.follows), sum_along(cocitations.precedes)
    return {
        # The squares let the best-known author count most.
        "authors' citations": np.log1p(np.sqrt(citations_by_author**2 @ candidates.authors))[rows],
        "citations for its age": np.where(months == UNKNOWN, np.nan, np.log(citation_rate)),
        "number of references": np.log1p(n_references)[rows],
        "follows or precedes others": np.log((leads + 1) / (trails + 1))[rows],
    }
