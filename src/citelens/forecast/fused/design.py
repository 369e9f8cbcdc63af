"""Papers as the model reads them. Each is described once, by what was known before its own month."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from citelens.forecast.fused.attributes import PaperAttributes
from citelens.forecast.fused.history import HistoryFeatures
from citelens.forecast.terms import HashedText, count_terms
from citelens.text.matrices import Matrix, row_slice
from citelens.text.tfidf import idf, tfidf

NGRAMS = 2
MIN_TERM_PAPERS, MIN_WORK_PAPERS = 5, 2


class Design(NamedTuple):
    features: np.ndarray  # [paper, feature]
    works: Matrix  # [paper, work], in unit rows
    text: Matrix  # [paper, term of the vocabulary], in unit rows
    themes: np.ndarray  # [feature]

    def part(self, start: int, end: int) -> "Design":
        works, text = (row_slice(matrix, start, end) for matrix in (self.works, self.text))
        return Design(self.features[start:end], works, text, self.themes)


def known_term_share(design: Design, texts: Sequence[HashedText]) -> np.ndarray:
    """The share of each paper's distinct terms that the model knows."""
    return np.diff(design.text.indptr) / np.maximum(np.diff(count_terms(texts, NGRAMS).indptr), 1)


def design(
    past: HistoryFeatures, traits: PaperAttributes, counts: Matrix, term_holders: np.ndarray
) -> Design:
    """`term_holders` counts the earlier papers that have each term."""
    features, themes = past.features(traits)
    works = tfidf(traits.cites(), idf(past.work_counts, past.n_papers, MIN_WORK_PAPERS))
    text = tfidf(counts, idf(term_holders, past.n_papers, MIN_TERM_PAPERS))
    return Design(features, works, text, themes)
