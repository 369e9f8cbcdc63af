"""Build, slice and normalise matrices row by row, without the import time of scikit-learn.

`Matrix` is SciPy's CSR matrix, and usually holds float32 values with one row per paper. Several functions
here return views where SciPy would copy, because a corpus's matrix can take much of the memory.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, TypeAlias
from zlib import crc32

import numpy as np
from scipy import sparse

Matrix: TypeAlias = sparse.csr_matrix
VALUES_PER_BLOCK = 2**23  # By default, `row_blocks` gives about this many stored values at a time.


def incidence(rows: Any, columns: Any, shape: tuple[int, int]) -> Matrix:
    """Return a matrix with a 1 at each (row, column), however often that pair is given."""
    matrix = Matrix((np.ones(len(rows), np.float32), (rows, columns)), shape)
    matrix.data[:] = 1
    return matrix


def hashed_incidence(rows: Iterable[Iterable[str]], width: int) -> Matrix:
    """Return a matrix that counts each row's distinct strings, hashed into `width` columns."""
    columns = (np.array([crc32(name.encode()) % width for name in set(row)], int) for row in rows)
    return stack_counts(columns, width)


class RowStack:
    """A sparse matrix that grows in place, so that it is never held twice, as `sparse.vstack` would need."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._row_sizes = [0]  # The leading 0 makes their running sum the matrix's `indptr`.
        self._columns = bytearray()
        self._values = bytearray()

    def add(self, row_sizes: list[int], columns: np.ndarray, values: np.ndarray) -> None:
        """Append rows, given how many values each has, and all their columns and values in order."""
        self._row_sizes += row_sizes
        self._columns += np.ascontiguousarray(columns, np.int32).data
        self._values += np.ascontiguousarray(values, np.float32).data

    def extend(self, rows: Matrix) -> None:
        """Append the rows of a matrix."""
        self.add(np.diff(rows.indptr).tolist(), rows.indices, rows.data)

    def matrix(self) -> Matrix:
        """Return the rows as a matrix. It shares this stack's memory, so no more can be appended."""
        values = np.frombuffer(self._values, np.float32)
        columns = np.frombuffer(self._columns, np.int32)
        return Matrix((values, columns, np.cumsum(self._row_sizes)), (len(self._row_sizes) - 1, self._width))


def stack_counts(rows: Iterable[np.ndarray], width: int) -> Matrix:
    """Return a matrix of how often each column's number occurs in each of the arrays."""
    stack = RowStack(width)
    for row in rows:
        columns, counts = np.unique(row, return_counts=True)
        stack.add([len(columns)], columns, counts)
    return stack.matrix()


def row_slice(matrix: Matrix, start: int, end: int) -> Matrix:
    """Return `matrix[start:end]` as a view, without a copy."""
    entries = slice(matrix.indptr[start], matrix.indptr[end])
    part = Matrix((end - start, matrix.shape[1]), dtype=np.float32)
    part.data, part.indices = matrix.data[entries], matrix.indices[entries]
    part.indptr = matrix.indptr[start : end + 1] - entries.start
    return part


def transposed(matrix: Matrix) -> sparse.csc_matrix:
    """Return the transpose as a view. `matrix.T` would copy a matrix that is a view of a larger one."""
    view = sparse.csc_matrix(matrix.shape[::-1], dtype=np.float32)
    view.data, view.indices, view.indptr = matrix.data, matrix.indices, matrix.indptr
    return view


def row_blocks(matrix: Matrix, n_values: int = VALUES_PER_BLOCK) -> Iterator[Matrix]:
    """Yield views of consecutive rows, few enough at a time that working copies of them are small."""
    cuts = np.searchsorted(matrix.indptr, range(n_values, matrix.nnz, n_values)).tolist()
    return (row_slice(matrix, start, end) for start, end in pairwise([0, *cuts, matrix.shape[0]]))


def with_data(matrix: Matrix, data: np.ndarray) -> Matrix:
    """Return a float32 copy of the matrix with `data` in place of its stored values."""
    return Matrix((data, matrix.indices, matrix.indptr), matrix.shape, np.float32, copy=True)


def row_indices(matrix: Matrix) -> np.ndarray:
    """Return the row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def sum_along(matrix: Any, axis: int = 1) -> np.ndarray:
    """Return the sums along an axis as a flat array. By default they are the rows' sums."""
    return np.asarray(matrix.sum(axis)).ravel()


def scale_rows(matrix: Matrix, factors: np.ndarray) -> Matrix:
    """Return a copy with each row multiplied by its factor."""
    return with_data(matrix, matrix.data * np.repeat(factors, np.diff(matrix.indptr)))


def inverse_row_norms(matrix: Matrix) -> np.ndarray:
    """Return 1 over each row's Euclidean length. It is large but finite for a row of zeros."""
    squares = Matrix((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape, np.float32)
    return 1 / np.sqrt(sum_along(squares) + 1e-20)


def normalize_rows(matrix: Any) -> Any:
    """Return a sparse or dense matrix with each row scaled to length 1. A row of zeros stays as it is."""
    if sparse.issparse(matrix):
        return scale_rows(matrix, inverse_row_norms(matrix))
    return matrix / (np.linalg.norm(matrix, axis=-1, keepdims=True) + 1e-20)


def top_k_per_row(matrix: Matrix, k: int) -> Matrix:
    """Return a copy with only the `k` largest positive values of each row, and any that tie with them."""
    selected = matrix.data > 0
    for row in np.flatnonzero(np.diff(matrix.indptr) > k):
        entries = slice(matrix.indptr[row], matrix.indptr[row + 1])
        selected[entries] &= matrix.data[entries] >= np.partition(matrix.data[entries], -k)[-k]
    indptr = np.append(0, np.cumsum(selected))[matrix.indptr]
    return Matrix((matrix.data[selected], matrix.indices[selected], indptr), matrix.shape)


def top_k_columns(scores: np.ndarray, k: int) -> np.ndarray:
    """Return the columns of the `k` largest values in each row of a dense matrix, as [row, k] in no order."""
    k = min(k, scores.shape[1])
    return np.argpartition(-scores, k - 1, axis=1)[:, :k]
