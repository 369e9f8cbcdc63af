"""From word vectors to the vectors of texts."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from citelens.config.facets import Averaging

WHITENING_FLOOR = 0.01  # of the mean variance, so that directions with almost none are not blown up


def tfidf(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts)


def average(counts: sparse.csr_matrix, vectors: np.ndarray, settings: Averaging) -> np.ndarray:
    """[text, word] counts and [word, width] vectors give [text, width]. An empty text gives zeros."""
    return normalize(tfidf(counts) if settings.weighting == "tfidf" else counts, "l1") @ vectors


def finish(papers: np.ndarray, settings: Averaging) -> np.ndarray:
    """Unit vectors, whitened first if so set."""
    if settings.whiten:
        papers = papers - papers.mean(0)
        variances, axes = np.linalg.eigh(np.cov(papers.T))
        papers = papers @ axes / np.sqrt(variances + WHITENING_FLOOR * variances.mean() + 1e-20)
    return normalize(papers).astype(np.float32)
