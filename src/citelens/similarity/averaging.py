"""From word vectors to the vectors of texts."""

import numpy as np

from citelens.config.facets import Averaging
from citelens.text.matrices import Matrix, normalize_rows, row_blocks, sum_along
from citelens.text.tfidf import document_frequency, idf, tfidf

WHITENING_FLOOR = 0.01  # of the mean variance, so that directions with almost none are not blown up


def average_word_vectors(
    counts: Matrix, ids: np.ndarray, vectors: np.ndarray, settings: Averaging
) -> np.ndarray:
    """[text, word] counts and the vectors of the words `ids` give [text, width]. No words give zeros."""
    weights, means = idf(document_frequency(counts), counts.shape[0])[ids], []
    for block in row_blocks(counts):
        known = tfidf(block[:, ids], weights) if settings.weighting == "tfidf" else block[:, ids]
        means.append(known @ vectors / (sum_along(known)[:, None] + 1e-20))
    return np.vstack(means)


def whiten_and_normalize(papers: np.ndarray, settings: Averaging) -> np.ndarray:
    """Unit vectors, whitened first if so set."""
    if settings.whiten:
        papers = papers - papers.mean(0)
        variances, axes = np.linalg.eigh(np.cov(papers.T))
        papers = papers @ axes / np.sqrt(variances + WHITENING_FLOOR * variances.mean() + 1e-20)
    return normalize_rows(papers).astype(np.float32)
