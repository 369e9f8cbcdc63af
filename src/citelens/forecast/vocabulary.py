"""The terms that a model may weigh, numbered as columns."""

from collections.abc import Sequence

import numpy as np

from citelens.forecast.terms import TERMS, HashedText, count_terms
from citelens.text.matrices import Matrix


class Vocabulary:
    """The terms that enough papers ever hold. It only numbers the columns: until then, a term weighs 0."""

    def __init__(self, terms: np.ndarray) -> None:
        self.terms = terms
        self.columns = np.full(TERMS, len(terms), np.int32)  # the last column takes all other terms
        self.columns[terms] = np.arange(len(terms))

    @classmethod
    def of(cls, texts: Sequence[HashedText], ngrams: int, min_papers: int) -> "Vocabulary":
        holding = np.zeros(TERMS, np.int32)
        for text in texts:
            holding[np.concatenate(text.terms(ngrams))] += 1  # once, however often the paper has it
        return cls(np.flatnonzero(holding >= min_papers).astype(np.int32))

    def count(self, texts: Sequence[HashedText], ngrams: int) -> Matrix:
        shape = (len(texts), len(self.terms) + 1)
        if not len(self.terms):
            return Matrix(shape, dtype=np.float32)
        counts = count_terms(texts, ngrams)
        counts = Matrix((counts.data, self.columns[counts.indices], counts.indptr), shape)
        counts.data *= counts.indices < len(self.terms)
        counts.eliminate_zeros()
        return counts
