"""Score every paper of the corpus against each query in many simple ways, by text and by citations.

Each such signal is a named [query, paper] array. `retrieval` picks candidates by some of them, and hands all
of them to the reranker's network. Stored networks depend on the order of the signals, but not on their names.

A query asks what to cite beside a "given" paper in a citing sentence, its "context". A facet is a paper's
objective, method or result. A paper's "anchor text" is the words of the sentences that cite it. Its
"cocitation profile" says how often each other paper stands with it in an enumeration, such as "[3, 7]".

`candidates` always holds the features of all the corpus's papers, with the sparse matrices transposed, so
that papers are their columns. A signal named "a, b" compares the query's a with the candidate's b.
"""

import numpy as np

from citelens.similarity.facets import FACETS
from citelens.similarity.learned.cocitation_stats import Cocitations
from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.similarity.learned.paper_features import PaperFeatures, one_hot_rows
from citelens.similarity.learned.query_batch import QueryBatch
from citelens.similarity.learned.recency import recency_weights
from citelens.text.matrices import (
    Matrix,
    incidence,
    normalize_rows,
    row_indices,
    sum_along,
    top_k_columns,
    top_k_per_row,
    with_data,
)
from citelens.text.tfidf import idf

NEAREST_SENTENCES = 40  # The corpus's sentences that are most like a context vote for the papers they cite.
NEAREST_PAPERS = 20  # The papers that are most like the given one lend it their cocitation profiles.

Signals = dict[str, np.ndarray]


def text_signals(
    queries: QueryBatch, candidates: PaperFeatures, cocitations: Cocitations, encoder: FacetEncoder
) -> Signals:
    """Return the signals that rest on words, facet vectors and authors."""
    given, contexts = queries.given, queries.contexts
    given_one_hot = one_hot_rows(queries.given_rows, candidates.n_papers)
    candidate_facets = candidates.facets.transpose(0, 2, 1)  # [facet, width, paper]

    facet_cosines = given.facets @ candidate_facets  # [facet, query, paper]
    facet_weights = encoder.facet_weights(contexts, queries.heading_facets)
    weighted_cosines = np.einsum("qf,fqp->qp", facet_weights, facet_cosines)
    context_vectors = encoder.embed_in_all_facets(contexts)
    context_vectors *= np.diff(contexts.indptr)[:, None] > 0  # A blank context gets a zero vector.

    # A candidate that few have cited can still resemble the papers that the given one is cited with.
    profile = given_one_hot @ cocitations.profile
    profile_weights = with_data(profile, profile.data**2)
    profile_centroids = normalize_rows(np.stack([profile_weights @ vectors for vectors in candidates.facets]))

    anchor_text = given_one_hot @ cocitations.anchor_text
    nearest_sentences = top_k_per_row(contexts @ cocitations.sentences_by_word, NEAREST_SENTENCES)
    sentence_votes = with_data(nearest_sentences, 10 * nearest_sentences.data**3)
    sparse_signals = {
        "whole": given.whole @ candidates.whole,
        "abstract": given.abstract @ candidates.abstract,
        "title": given.title @ candidates.title,
        "anchor text": anchor_text @ cocitations.anchor_text_transposed,
        "anchor text, abstract": anchor_text @ candidates.abstract,
        "context, anchor text": contexts @ cocitations.anchor_text_transposed,
        "context, abstract": contexts @ candidates.abstract,
        "context, title": contexts @ candidates.title,
        "context, whole": contexts @ candidates.whole,
        "nearest sentences": sentence_votes @ cocitations.groups["sentence"].members,
        # A given paper that few have cited borrows the profiles of the papers that are like it.
        "neighbours' cocitation profile": _neighbour_weights(weighted_cosines) @ cocitations.profile,
        "authors": normalize_rows(given.authors) @ candidates.authors,
    }
    return {
        **_dense(sparse_signals),
        **dict(zip(FACETS, facet_cosines, strict=True)),
        "facets": weighted_cosines,
        "cocitation profile, facets": (profile_centroids @ candidate_facets).mean(0),
        "context, facets": (context_vectors @ candidate_facets).sum(0),
    }


def graph_signals(queries: QueryBatch, candidates: PaperFeatures, cocitations: Cocitations) -> Signals:
    """Return the signals that rest on who cites the given paper, and on what it cites."""
    given_one_hot = one_hot_rows(queries.given_rows, candidates.n_papers)
    references = queries.given.cites
    reference_idf = idf(cocitations.groups["paper"].counts, candidates.n_papers)
    rare_references = with_data(references, references.data * reference_idf[references.indices] ** 2)
    sparse_signals = {
        "cocitation profile": given_one_hot @ cocitations.profile @ cocitations.profile_transposed,
        "follows": given_one_hot @ cocitations.follows,
        "precedes": given_one_hot @ cocitations.precedes,
        "cites": references,
        "cited by": given_one_hot @ candidates.cites,
        "bibliographic coupling": normalize_rows(rare_references) @ candidates.cites,
        "listed with its references": normalize_rows(references) @ cocitations.profile,
    }
    return _cocitation_counts(queries, given_one_hot, cocitations) | _dense(sparse_signals)


def _cocitation_counts(queries: QueryBatch, given_one_hot: Matrix, cocitations: Cocitations) -> Signals:
    """Count the groups that cite both the given paper and each candidate, plainly and with weights.

    A group is an enumeration, a sentence, a section or a whole paper, according to the level.
    """
    signals = {}
    months, month_of_query = np.unique(queries.months, return_inverse=True)
    for level, groups in cocitations.groups.items():
        # [query, group]: the groups that cite the given paper. The weights below replace its stored ones.
        matches = given_one_hot @ groups.members_transposed
        query_ids, group_ids = row_indices(matches), matches.indices
        signals[level] = (matches @ groups.members).toarray()
        given_counts = given_one_hot @ groups.counts
        signals[f"{level} cosine"] = signals[level] / np.sqrt(
            (given_counts + 1)[:, None] * (groups.counts + 1)
        )

        weightings = {}
        if level in ("enumeration", "paper"):
            recency = recency_weights(groups.months, months)
            weightings[f"recent {level}"] = recency[group_ids, month_of_query[query_ids]]
        if groups.contexts is not None:
            cosines = sum_along(groups.contexts[group_ids].multiply(queries.contexts[query_ids]))
            weightings[f"{level} with a similar context"] = 10 * cosines**2
        if level in ("enumeration", "section"):
            sizes = np.diff(groups.members.indptr)[group_ids]
            weightings[f"short {level}"] = 1 / sizes**2
        for name, weights in weightings.items():
            signals[name] = (with_data(matches, weights) @ groups.members).toarray()
    return signals


def _neighbour_weights(cosines: np.ndarray) -> Matrix:
    """Return sparse [query, paper] unit rows that hold the cubed cosines of each query's nearest papers."""
    nearest = top_k_columns(cosines, NEAREST_PAPERS)
    query_ids = np.arange(len(nearest)).repeat(nearest.shape[1])
    is_nearest = incidence(query_ids, nearest.ravel(), cosines.shape)
    return normalize_rows(is_nearest.multiply(np.maximum(cosines, 0) ** 3).tocsr())


def _dense(signals: dict[str, Matrix]) -> Signals:
    return {name: matrix.toarray() for name, matrix in signals.items()}
