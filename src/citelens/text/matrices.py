"""Row-wise operations on sparse and dense matrices, without the import time of scikit-learn."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, TypeAlias
from zlib import crc32

import numpy as np
from scipy import sparse

Matrix: TypeAlias = sparse.csr_matrix
BLOCK_VALUES = 2**23


def incidence(rows: Any, columns: Any, shape: tuple[int, int]) -> Matrix:
    """1 at each (row, column), however often it is given."""
    matrix = Matrix((np.ones(len(rows), np.float32), (rows, columns)), shape)
    matrix.data[:] = 1
    return matrix


def hashed_incidence(rows: Iterable[Iterable[str]], width: int) -> Matrix:
    return stack_counts(
        (np.array([crc32(name.encode()) % width for name in {*row}], int) for row in rows), width
    )


class RowStack:
    """A matrix that grows in place, so that it is never held twice."""

    def __init__(self, width: int) -> None:
        self._width, self._sizes, self._columns, self._values = width, [0], bytearray(), bytearray()

    def add(self, sizes: list[int], columns: np.ndarray, values: np.ndarray) -> None:
        self._sizes += sizes
        self._columns += np.ascontiguousarray(columns, np.int32).data
        self._values += np.ascontiguousarray(values, np.float32).data

    def extend(self, rows: Matrix) -> None:
        self.add(np.diff(rows.indptr).tolist(), rows.indices, rows.data)

    def matrix(self) -> Matrix:
        values, columns = np.frombuffer(self._values, np.float32), np.frombuffer(self._columns, np.int32)
        return Matrix((values, columns, np.cumsum(self._sizes)), (len(self._sizes) - 1, self._width))


def stack_counts(rows: Iterable[np.ndarray], width: int) -> Matrix:
    """How often each column is named in each row."""
    stack = RowStack(width)
    for row in rows:
        distinct, times = np.unique(row, return_counts=True)
        stack.add([len(distinct)], distinct, times)
    return stack.matrix()


def row_slice(matrix: Matrix, start: int, end: int) -> Matrix:
    """`matrix[start:end]` without a copy."""
    own = slice(matrix.indptr[start], matrix.indptr[end])
    part = Matrix((end - start, matrix.shape[1]), dtype=np.float32)
    part.data, part.indices = matrix.data[own], matrix.indices[own]
    part.indptr = matrix.indptr[start : end + 1] - own.start
    return part


def transposed(matrix: Matrix) -> sparse.csc_matrix:
    """`matrix.T`, which would copy a part of a larger matrix."""
    view = sparse.csc_matrix(matrix.shape[::-1], dtype=np.float32)
    view.data, view.indices, view.indptr = matrix.data, matrix.indices, matrix.indptr
    return view


def row_blocks(matrix: Matrix) -> Iterator[Matrix]:
    """Consecutive rows, few enough that working copies of them are small."""
    cuts = np.searchsorted(matrix.indptr, range(BLOCK_VALUES, matrix.nnz, BLOCK_VALUES)).tolist()
    return (row_slice(matrix, start, end) for start, end in pairwise([0, *cuts, matrix.shape[0]]))


def with_data(matrix: Matrix, data: np.ndarray) -> Matrix:
    return Matrix((data, matrix.indices, matrix.indptr), matrix.shape, np.float32, copy=True)


def row_indices(matrix: Matrix) -> np.ndarray:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def sum_along(matrix: Any, axis: int = 1) -> np.ndarray:
    return np.asarray(matrix.sum(axis)).ravel()


def scale_rows(matrix: Matrix, factors: np.ndarray) -> Matrix:
    return with_data(matrix, matrix.data * np.repeat(factors, np.diff(matrix.indptr)))


def inverse_row_norms(matrix: Matrix) -> np.ndarray:
    squares = Matrix((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape, np.float32)
    return 1 / np.sqrt(sum_along(squares) + 1e-20)


def normalize_rows(matrix: Any) -> Any:
    """Each row at length 1, or left at 0."""
    if sparse.issparse(matrix):
        return scale_rows(matrix, inverse_row_norms(matrix))
    return matrix / (np.linalg.norm(matrix, axis=-1, keepdims=True) + 1e-20)


def top_k_per_row(matrix: Matrix, most: int) -> Matrix:
    """Only the `most` largest positive values of each row."""
    kept = matrix.data > 0
    for row in np.flatnonzero(np.diff(matrix.indptr) > most):
        own = slice(matrix.indptr[row], matrix.indptr[row + 1])
        kept[own] &= matrix.data[own] >= np.partition(matrix.data[own], -most)[-most]
    starts = np.append(0, np.cumsum(kept))[matrix.indptr]
    return Matrix((matrix.data[kept], matrix.indices[kept], starts), matrix.shape)


def top_k_columns(scores: np.ndarray, most: int) -> np.ndarray:
    """[row, most]: where each row is largest, in no order."""
    most = min(most, scores.shape[1])
    return np.argpartition(-scores, most - 1, axis=1)[:, :most]
