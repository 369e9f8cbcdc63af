"""Papers as the model reads them. Each is described once, by what was known before its own month."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from citelens.forecast.fused.history import Past
from citelens.forecast.fused.traits import Traits
from citelens.forecast.terms import TERMS, Text, count_terms
from citelens.matrices import Matrix, rarity, row_range, weigh

NGRAMS = 2
MIN_TERM_PAPERS, MIN_WORK_PAPERS = 5, 2


class Design(NamedTuple):
    features: np.ndarray  # [paper, feature]
    works: Matrix  # [paper, work], in unit rows
    text: Matrix  # [paper, term of the vocabulary], in unit rows
    themes: np.ndarray  # [feature]

    def part(self, start: int, end: int) -> "Design":
        works, text = (row_range(matrix, start, end) for matrix in (self.works, self.text))
        return Design(self.features[start:end], works, text, self.themes)

    @classmethod
    def stack(cls, parts: Sequence["Design"]) -> "Design":
        features, works, text, themes = zip(*parts, strict=True)
        return cls(np.vstack(features), sparse.vstack(works, "csr"), sparse.vstack(text, "csr"), themes[0])


class Vocabulary:
    """The terms that ever reach MIN_TERM_PAPERS. It only numbers the columns: until then, a term weighs 0."""

    def __init__(self, terms: np.ndarray) -> None:
        self.terms = terms
        self.columns = np.full(TERMS, len(terms), np.int32)  # the last column takes all other terms
        self.columns[terms] = np.arange(len(terms))

    @classmethod
    def of(cls, texts: Sequence[Text]) -> "Vocabulary":
        holding = np.zeros(TERMS, np.int32)
        for text in texts:
            holding[np.concatenate(text.terms(NGRAMS))] += 1  # once, however often the paper has it
        return cls(np.flatnonzero(holding >= MIN_TERM_PAPERS).astype(np.int32))

    def count(self, texts: Sequence[Text]) -> Matrix:
        shape = (len(texts), len(self.terms) + 1)
        if not len(self.terms):
            return Matrix(shape, dtype=np.float32)
        counts = count_terms(texts, NGRAMS)
        counts = Matrix((counts.data, self.columns[counts.indices], counts.indptr), shape)
        counts.data *= counts.indices < len(self.terms)
        counts.eliminate_zeros()
        return counts


def familiarity(design: Design, texts: Sequence[Text]) -> np.ndarray:
    """The share of each paper's distinct terms that the model knows."""
    return np.diff(design.text.indptr) / np.maximum(np.diff(count_terms(texts, NGRAMS).indptr), 1)


def design(past: Past, traits: Traits, counts: Matrix, term_holders: np.ndarray) -> Design:
    """`term_holders` counts the earlier papers that have each term."""
    features, themes = past.features(traits)
    works = weigh(traits.cites(), rarity(past.work_counts, past.n_papers, MIN_WORK_PAPERS))
    text = weigh(counts, rarity(term_holders, past.n_papers, MIN_TERM_PAPERS))
    return Design(features, works, text, themes)
