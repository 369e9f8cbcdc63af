"""Weight sparse [document, term] count matrices by TF-IDF, for the forecasters, the rankers and search.

The formula is that of scikit-learn's `TfidfTransformer(sublinear_tf=True)`. The IDF is a separate argument,
so that it can come from only the papers that were known in some month.
"""

from functools import reduce

import numpy as np

from citelens.text.matrices import Matrix, RowStack, inverse_row_norms, row_blocks, row_slice, with_data

CACHED_VALUES = 2**18  # Working copies of this many values fit in a processor's cache.


def document_frequency(matrix: Matrix) -> np.ndarray:
    """Return, for each column, the number of rows that have a stored value in it."""
    by_block = (np.bincount(block.indices, minlength=matrix.shape[1]) for block in row_blocks(matrix))
    return reduce(np.add, by_block)


def idf(frequency: np.ndarray, n_documents: int, min_frequency: int = 1) -> np.ndarray:
    """Return the smoothed inverse of each document frequency, or 0 where that is below `min_frequency`."""
    return (np.log((1 + n_documents) / (1 + frequency), dtype=np.float32) + 1) * (frequency >= min_frequency)


def tfidf(counts: Matrix, weights: np.ndarray) -> Matrix:
    """Return (1 + log count) times the column's IDF in `weights`, with each row scaled to length 1.

    Not even the rounding of a row depends on other rows, or on columns of weight 0. So a vocabulary that
    later papers have enlarged gives exactly the same values.
    """
    weighted = with_data(counts, (1 + np.log(counts.data)) * weights.take(counts.indices))
    weighted.eliminate_zeros()  # Even zeros would change how a row's sum is rounded.
    weighted.data *= np.repeat(inverse_row_norms(weighted), np.diff(weighted.indptr))
    return weighted


def tfidf_sharing_indices(counts: Matrix, weights: np.ndarray) -> Matrix:
    """Return `tfidf(counts, weights)` in half the memory, by sharing the column indices with `counts`.

    So the entries in columns of weight 0 stay, as stored zeros.
    """
    weighted = row_slice(counts, 0, counts.shape[0])
    weighted.data = np.zeros(counts.nnz, np.float32)
    has_weight = weights != 0
    start = 0
    for block in row_blocks(counts, CACHED_VALUES):
        values = weighted.data[start : start + block.nnz]
        values[has_weight.take(block.indices)] = tfidf(block, weights).data
        start += block.nnz
    return weighted


def fit_tfidf(counts: Matrix) -> Matrix:
    """Return the TF-IDF of the counts, with the IDF taken from these same rows."""
    weights = idf(document_frequency(counts), counts.shape[0])
    stack = RowStack(counts.shape[1])
    for block in row_blocks(counts):
        stack.extend(tfidf(block, weights))
    return stack.matrix()


def drop_common_columns(matrix: Matrix, max_frequency: int) -> Matrix:
    """Return a copy in which the columns that more than `max_frequency` rows have are empty.

    Such columns tell little about which rows are alike, and their cost in a product of rows is quadratic.
    """
    is_rare = document_frequency(matrix) <= max_frequency
    pruned = with_data(matrix, matrix.data * is_rare[matrix.indices])
    pruned.eliminate_zeros()
    return pruned
