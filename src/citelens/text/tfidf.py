"""TF-IDF weighting of sparse count matrices."""

from functools import reduce

import numpy as np

from citelens.text.matrices import Matrix, RowStack, inverse_row_norms, row_blocks, with_data


def document_frequency(matrix: Matrix) -> np.ndarray:
    """How many rows hold each column."""
    return reduce(np.add, (np.bincount(own.indices, minlength=own.shape[1]) for own in row_blocks(matrix)))


def idf(holding: np.ndarray, rows: int, least: int = 1) -> np.ndarray:
    """The inverse document frequency, or 0 for a column that fewer than `least` rows hold."""
    return (np.log((1 + rows) / (1 + holding), dtype=np.float32) + 1) * (holding >= least)


def tfidf(counts: Matrix, weights: np.ndarray) -> Matrix:
    """Sublinear TF-IDF, in unit rows."""
    weighted = with_data(counts, (1 + np.log(counts.data)) * weights.take(counts.indices))
    weighted.eliminate_zeros()  # even they would change how a sum is rounded
    weighted.data *= np.repeat(inverse_row_norms(weighted), np.diff(weighted.indptr))
    return weighted


def fit_tfidf(counts: Matrix) -> Matrix:
    """Weighed by the rarity of each column among these rows."""
    weights, stack = idf(document_frequency(counts), counts.shape[0]), RowStack(counts.shape[1])
    for block in row_blocks(counts):
        stack.extend(tfidf(block, weights))
    return stack.matrix()


def drop_common_columns(matrix: Matrix, most: int) -> Matrix:
    """Without the columns that more than `most` rows hold. They tell little, at a quadratic cost."""
    kept = with_data(matrix, matrix.data * (document_frequency(matrix) <= most)[matrix.indices])
    kept.eliminate_zeros()
    return kept
