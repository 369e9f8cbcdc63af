"""Rank papers by their text alone. The reranker must beat this ranking before it is used."""

import numpy as np

from citelens.similarity.facets import FACETS
from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.similarity.learned.paper_features import PaperFeatures
from citelens.text.matrices import Matrix, sum_along


def has_words(bags: Matrix) -> np.ndarray:
    """Return whether each row holds a word that the index knows."""
    return sum_along(bags) > 0


def word_cosines(bags: Matrix, papers: PaperFeatures) -> np.ndarray:
    """Return the [query, paper] mean TF-IDF cosine with title, abstract and whole text of turned papers."""
    return np.mean(
        [(bags @ part).toarray() for part in (papers.title, papers.abstract, papers.whole)], axis=0
    )


def shares_words(given: PaperFeatures, papers: PaperFeatures) -> np.ndarray:
    """Return whether each given paper has a word in common with each of the turned papers."""
    return word_cosines(given.title + given.abstract + given.whole, papers) > 0


def text_scores(
    given: PaperFeatures, contexts: Matrix, papers: PaperFeatures, reader: FacetEncoder
) -> np.ndarray:
    """Return [query, paper] cosines with the given paper, with the sentence, or the mean of the two.

    A paper's cosine is the mean over the facets. A sentence's is half that and half its TF-IDF cosine.
    A paper that has no word in common with the query gets minus infinity.
    """
    facets = papers.facets.transpose(0, 2, 1)
    with_paper, with_sentence = has_words(given.whole)[:, None], has_words(contexts)[:, None]
    placed = np.stack([reader.place(reader.lean(contexts, facet), facet) for facet in range(len(FACETS))])
    by_words = word_cosines(contexts, papers)
    by_paper = np.where(with_paper, (given.facets @ facets).mean(0), 0)
    by_sentence = np.where(with_sentence, ((placed @ facets).mean(0) + by_words) / 2, 0)
    scores = (by_paper + by_sentence) / np.where(with_paper & with_sentence, 2, 1)
    return np.where(shares_words(given, papers) | (by_words > 0), scores, -np.inf)
