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
from citelens.similarity.learned.cocitation_stats import Cocitations, Groups
from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.similarity.learned.paper_features import PaperFeatures, one_hot_rows
from citelens.similarity.learned.query_batch import QueryBatch
from citelens.similarity.learned.recency import recency_of_entries
from citelens.text.matrices import (
    Matrix,
    incidence,
    normalize_rows,
    row_indices,
    row_slice,
    sum_along,
    top_k_columns,
    top_k_per_row,
    with_data,
)
from citelens.text.tfidf import idf

NEAREST_SENTENCES = 40  # The corpus's sentences that are most like a context vote for the papers they cite.
SIMILAR_SENTENCES = 150  # This many vote where their votes are weighted by more than their words.
NEAREST_PAPERS = 20  # The papers that are most like the given one lend it their cocitation profiles.

Signals = dict[str, np.ndarray]
Features = dict[str, np.ndarray]  # Each is [query, candidate], or [query, 1] if it describes only the query.


def find_similar_sentences(queries: QueryBatch, cocitations: Cocitations) -> Matrix:
    """Return the sparse [query, sentence] cosines of the citing sentences most like each context."""
    return top_k_per_row(queries.contexts @ cocitations.sentences_by_word, SIMILAR_SENTENCES)


def text_signals(
    queries: QueryBatch,
    candidates: PaperFeatures,
    cocitations: Cocitations,
    encoder: FacetEncoder,
    similar_sentences: Matrix,
    n_known: int,
) -> Signals:
    """Return the signals that rest on words, facet vectors and authors.

    Only the first `n_known` papers are anyone's neighbours, since nothing is known yet of later ones.
    """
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
    votes = sentence_votes(top_k_per_row(similar_sentences, NEAREST_SENTENCES))
    # A given paper that few have cited borrows the profiles of the papers that are like it.
    neighbours = neighbour_weights(weighted_cosines[:, :n_known])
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
        "nearest sentences": votes @ cocitations.groups["sentence"].members,
        "neighbours' cocitation profile": neighbours @ row_slice(cocitations.profile, 0, n_known),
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
    for level, groups in cocitations.groups.items():
        # [query, group]: the groups that cite the given paper. The weights below replace its stored ones.
        matches = given_one_hot @ groups.members_transposed
        signals[level] = (matches @ groups.members).toarray()
        given_counts = given_one_hot @ groups.counts
        signals[f"{level} cosine"] = signals[level] / np.sqrt(
            (given_counts + 1)[:, None] * (groups.counts + 1)
        )

        weightings = {}
        if level in ("enumeration", "paper"):
            weightings[f"recent {level}"] = recency_of_entries(matches, groups.months, queries.months)
        if groups.contexts is not None:
            weightings[f"{level} with a similar context"] = context_weights(matches, groups, queries.contexts)
        if level in ("enumeration", "section"):
            weightings[f"short {level}"] = size_weights(matches, groups)
        for name, weights in weightings.items():
            signals[name] = (with_data(matches, weights) @ groups.members).toarray()
    return signals


def context_weights(matches: Matrix, groups: Groups, contexts: Matrix) -> np.ndarray:
    """Weigh each stored value of a [query, group] matrix by how alike the two sentences are."""
    assert groups.contexts is not None
    return 10 * sum_along(groups.contexts[matches.indices].multiply(contexts[row_indices(matches)])) ** 2


def size_weights(matches: Matrix, groups: Groups) -> np.ndarray:
    """Weigh each stored value of a [query, group] matrix by how few papers the group cites."""
    return 1 / np.diff(groups.members.indptr)[matches.indices] ** 2


def neighbour_weights(cosines: np.ndarray, n_nearest: int = NEAREST_PAPERS) -> Matrix:
    """Return sparse [query, paper] unit rows that hold the cubed cosines of each query's nearest papers."""
    nearest = top_k_columns(cosines, n_nearest)
    query_ids = np.arange(len(nearest)).repeat(nearest.shape[1])
    is_nearest = incidence(query_ids, nearest.ravel(), cosines.shape)
    return normalize_rows(is_nearest.multiply(np.maximum(cosines, 0) ** 3).tocsr())


def sentence_votes(cosines: Matrix) -> Matrix:
    """Return the weights with which similar sentences vote for the papers that they cite."""
    return with_data(cosines, 10 * cosines.data**3)


def at_rows(scores: np.ndarray | Matrix, rows: np.ndarray) -> np.ndarray:
    """Return the [query, candidate] values of dense or sparse [query, paper] scores."""
    return np.take_along_axis(scores if isinstance(scores, np.ndarray) else scores.toarray(), rows, 1)


def damp(values: np.ndarray) -> np.ndarray:
    """Return counts or cosines on the logarithmic scale that the network reads."""
    return np.log1p(3 * np.maximum(values, 0))


def relative_to_best(features: Features) -> Features:
    """Return each of these non-negative features as a share of its largest value for the query."""
    return {
        f"{name}, relative to the best": values / (values.max(1, keepdims=True) + 0.01)
        for name, values in features.items()
    }


def _dense(signals: dict[str, Matrix]) -> Signals:
    return {name: matrix.toarray() for name, matrix in signals.items()}
