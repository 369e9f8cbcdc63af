"""Rank papers by their text alone. The learned reranker must beat this ranking before it is used.

A query has a "given" paper, a citing sentence (its "context"), or both. A paper has sparse TF-IDF vectors,
and a dense vector for each facet: objective, method and result. `candidates` always holds the features of all
the corpus's papers, with the sparse matrices transposed to [word, paper].
"""

import numpy as np

from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.similarity.learned.paper_features import PaperFeatures
from citelens.text.matrices import Matrix, sum_along


def has_words(texts: Matrix) -> np.ndarray:
    """Return whether each row of a [text, word] TF-IDF matrix holds a word that the index knows."""
    return sum_along(texts) > 0


def word_cosines(texts: Matrix, candidates: PaperFeatures) -> np.ndarray:
    """Return the [text, paper] mean of the TF-IDF cosines with a paper's title, abstract and whole text."""
    fields = (candidates.title, candidates.abstract, candidates.whole)
    return np.mean([(texts @ field).toarray() for field in fields], axis=0)


def shares_words(given: PaperFeatures, candidates: PaperFeatures) -> np.ndarray:
    """Return a [given paper, paper] mask of the pairs that have a word in common."""
    return word_cosines(given.title + given.abstract + given.whole, candidates) > 0


def text_scores(
    by_paper: np.ndarray, contexts: Matrix, candidates: PaperFeatures, encoder: FacetEncoder
) -> np.ndarray:
    """Return [query, paper] similarities to the given paper, to the sentence, or the mean of the two.

    `by_paper` holds the first, with minus infinity where there is none. A sentence's is half its mean cosine
    over the facets and half its TF-IDF cosine. A paper that can be compared with neither gets minus infinity.
    """
    is_comparable = np.isfinite(by_paper)
    has_paper = is_comparable.any(1, keepdims=True)
    has_sentence = has_words(contexts)[:, None]
    by_sentence_words = word_cosines(contexts, candidates)
    candidate_facets = candidates.facets.transpose(0, 2, 1)  # [facet, width, paper]
    by_sentence_facets = (encoder.embed_in_all_facets(contexts) @ candidate_facets).mean(0)
    by_sentence = np.where(has_sentence, (by_sentence_facets + by_sentence_words) / 2, 0)
    scores = (np.where(is_comparable, by_paper, 0) + by_sentence) / np.where(has_paper & has_sentence, 2, 1)
    return np.where(is_comparable | (by_sentence_words > 0), scores, -np.inf)
