"""Choose the terms that a linear forecaster may use, and number them as the columns of its matrices.

A *term* is a hashed word or n-gram. Most of the millions of possible hashes are rare, and get no column.
"""

from collections.abc import Sequence

import numpy as np

from citelens.forecast.terms import N_TERMS, HashedText, count_terms
from citelens.text.matrices import Matrix


class Vocabulary:
    """The terms that enough papers of the whole corpus have.

    Later papers help to choose them, but that leaks nothing, because this only numbers the columns. A month's
    model gives a term the weight 0 until enough earlier papers have it.
    """

    def __init__(self, terms: np.ndarray) -> None:
        self.terms = terms  # [column], sorted
        # This gives each term's column. An extra last column takes all terms outside the vocabulary.
        self.columns = np.full(N_TERMS, len(terms), np.int32)
        self.columns[terms] = np.arange(len(terms))

    @classmethod
    def from_texts(cls, texts: Sequence[HashedText], ngrams: int, min_papers: int) -> "Vocabulary":
        """Choose the terms of up to `ngrams` words that at least `min_papers` texts have."""
        document_frequency = np.zeros(N_TERMS, np.int32)
        for text in texts:
            document_frequency[np.concatenate(text.terms(ngrams))] += 1  # A repeated index adds only once.
        return cls(np.flatnonzero(document_frequency >= min_papers).astype(np.int32))

    def count(self, texts: Sequence[HashedText], ngrams: int) -> Matrix:
        """Return a sparse [paper, column] matrix of term counts, whose extra last column is empty."""
        shape = (len(texts), len(self.terms) + 1)
        if not len(self.terms):
            return Matrix(shape, dtype=np.float32)
        counts = count_terms(texts, ngrams)
        counts = Matrix((counts.data, self.columns[counts.indices], counts.indptr), shape)
        counts.data *= counts.indices < len(self.terms)
        counts.eliminate_zeros()
        return counts
