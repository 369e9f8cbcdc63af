"""Build the design matrix of the `fused` forecaster's ridge regression, in three blocks of columns.

The blocks are dense features, the TF-IDF of the works that a paper cites, and the TF-IDF of its full text. A
*work* is anything cited, and a *term* is a hashed word or word pair. Each paper is described once, by what
was known before its month, and keeps that description when later months' models train on it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from citelens.forecast.fused.attributes import PaperAttributes
from citelens.forecast.fused.history import RECENCY, THEMES, HistoryFeatures
from citelens.forecast.terms import HashedText, count_terms
from citelens.text.matrices import Matrix, row_slice
from citelens.text.tfidf import idf, tfidf

NGRAMS = 2  # Terms are single words and word pairs.
MIN_TERM_PAPERS = 5  # A term counts only if this many earlier papers have it.
MIN_WORK_PAPERS = 2  # A work counts only if this many earlier papers cite it.


class Design(NamedTuple):
    """The model's inputs for some papers."""

    features: np.ndarray  # [paper, feature], NaN where a value is missing
    works: Matrix  # [paper, work], in rows of length 1
    text: Matrix  # [paper, term of the vocabulary], in rows of length 1
    themes: np.ndarray  # [feature]: the index of the group of related features that it is reported under
    neighbours: Matrix  # [paper, earlier paper]: the cosines of the nearest abstracts, to explain a forecast

    def has_references(self) -> np.ndarray:
        """Return a mask of the papers whose references are known."""
        return ~np.isnan(self.features[:, self.themes == THEMES.index(RECENCY)]).all(1)

    def slice(self, start: int, end: int) -> "Design":
        """Return the inputs of the papers from `start` up to `end`, without a copy."""
        works = row_slice(self.works, start, end)
        text = row_slice(self.text, start, end)
        neighbours = row_slice(self.neighbours, start, end)
        return Design(self.features[start:end], works, text, self.themes, neighbours)


def known_term_share(design: Design, texts: Sequence[HashedText]) -> np.ndarray:
    """Return the share of each paper's distinct terms that the model knows."""
    n_known_terms = np.diff(design.text.indptr)
    n_terms = np.diff(count_terms(texts, NGRAMS).indptr)
    return n_known_terms / np.maximum(n_terms, 1)


def build_design(
    history: HistoryFeatures, papers: PaperAttributes, term_counts: Matrix, document_frequency: np.ndarray
) -> Design:
    """Return the inputs for one month's papers, given the `history` of the corpus before that month.

    `term_counts` is [paper, term], and `document_frequency` counts the earlier papers that have each term.
    """
    neighbours = history.abstract_neighbours(papers)
    features, themes = history.features(papers, neighbours)
    works = tfidf(papers.cited_works(), idf(history.work_counts, history.n_papers, MIN_WORK_PAPERS))
    text = tfidf(term_counts, idf(document_frequency, history.n_papers, MIN_TERM_PAPERS))
    return Design(features, works, text, themes, neighbours)
