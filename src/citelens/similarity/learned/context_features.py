"""Describe how well each retrieved candidate fits a query's citing sentence, its "context".

The evidence is the sentences in which other papers cite the candidate, and its title and abstract. Each
feature is [query, candidate], or [query, 1] if it describes only the query. `rows` holds the [query,
candidate] row numbers of the retrieved papers, and `candidates` the transposed features of all papers.
"""

import numpy as np

from citelens.similarity.learned.cocitation_stats import Cocitations
from citelens.similarity.learned.paper_features import PaperFeatures, one_hot_rows
from citelens.similarity.learned.query_batch import QueryBatch
from citelens.similarity.learned.recency import recency_of_entries
from citelens.similarity.learned.signals import (
    Features,
    Signals,
    at_rows,
    damp,
    relative_to_best,
    sentence_votes,
)
from citelens.text.matrices import Matrix, row_indices, scale_rows, sum_along, with_data


def context_features(
    queries: QueryBatch,
    candidates: PaperFeatures,
    cocitations: Cocitations,
    signals: Signals,
    similar_sentences: Matrix,
    rows: np.ndarray,
) -> Features:
    """Return the features. `similar_sentences` holds the [query, sentence] cosines of the closest ones."""
    words = with_data(queries.contexts, np.ones(queries.contexts.nnz))
    given_anchor_text = one_hot_rows(queries.given_rows, candidates.n_papers) @ cocitations.anchor_text

    sentences = cocitations.groups["sentence"]
    votes = sentence_votes(similar_sentences)
    recency = recency_of_entries(votes, sentences.months, queries.months)
    writers_cosines = signals["facets"][row_indices(votes), sentences.citing[votes.indices]]

    scores = {
        "context likelihood": at_rows(words @ cocitations.word_log_odds, rows) / 10,
        "context's words, citations": at_rows(words @ cocitations.word_shares, rows),
        "context's words, front matter": 3 * at_rows(_front_matter_shares(words, candidates), rows),
        "recent nearest sentences": at_rows(with_data(votes, votes.data * recency) @ sentences.members, rows),
        "nearest sentences of similar papers": at_rows(
            with_data(votes, 3 * votes.data * writers_cosines.clip(0) ** 2) @ sentences.members, rows
        ),
    }
    features = {name: damp(values) for name, values in scores.items()}
    features |= relative_to_best(features)
    # The more of the sentence is about the given paper, the less it says of the others.
    features["context, given's anchor text"] = _paired_cosines(queries.contexts, given_anchor_text)
    features["context, given's abstract"] = _paired_cosines(queries.contexts, queries.given.abstract)
    return features


def _front_matter_shares(words: Matrix, candidates: PaperFeatures) -> Matrix:
    """Return [query, paper] sums in which each word is shared among the titles and abstracts that hold it.

    So a name that only one paper gives itself counts far more than in a TF-IDF cosine.
    """
    used = np.unique(words.indices)
    holders = candidates.title[used].sign() + 0.5 * candidates.abstract[used].sign()  # [used word, paper]
    return words[:, used] @ scale_rows(holders, 1 / (sum_along(holders) + 0.5))


def _paired_cosines(contexts: Matrix, texts: Matrix) -> np.ndarray:
    """Return the damped [query, 1] cosine of each context with the text in the same row."""
    return damp(sum_along(contexts.multiply(texts)))[:, None]
