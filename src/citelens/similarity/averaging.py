"""Make a vector for each text by averaging the vectors of its words."""

import numpy as np

from citelens.config.facets import Averaging
from citelens.text.matrices import Matrix, normalize_rows, row_blocks, sum_along
from citelens.text.tfidf import document_frequency, idf, tfidf

# This share of the mean variance is added to each, so that directions with almost none are not blown up.
WHITENING_FLOOR = 0.01


def average_word_vectors(
    counts: Matrix, word_ids: np.ndarray, vectors: np.ndarray, settings: Averaging
) -> np.ndarray:
    """Return the [text, width] means of each text's word vectors, weighted by count or by TF-IDF.

    `counts` is [text, word]. Only its columns `word_ids` have vectors, which are the rows of `vectors`. A
    text with none of those words gets zeros.
    """
    word_idf = idf(document_frequency(counts), counts.shape[0])[word_ids]
    means = []
    for block in row_blocks(counts):
        weights = block[:, word_ids]
        if settings.weighting == "tfidf":
            weights = tfidf(weights, word_idf)
        means.append(weights @ vectors / (sum_along(weights)[:, None] + 1e-20))
    return np.vstack(means)


def whiten_and_normalize(vectors: np.ndarray, settings: Averaging) -> np.ndarray:
    """Return [paper, width] vectors at unit length, after PCA whitening if the settings ask for it."""
    if settings.whiten:
        vectors = vectors - vectors.mean(0)
        variances, axes = np.linalg.eigh(np.cov(vectors.T))
        vectors = vectors @ axes / np.sqrt(variances + WHITENING_FLOOR * variances.mean() + 1e-20)
    return normalize_rows(vectors).astype(np.float32)
