"""Solve a sparse, weighted ridge regression with an unpenalised intercept, by dual coordinate ascent.

The `tfidf` and `fused` forecasters use it, with papers as samples. With rows of about unit length, the passes
needed depend on the penalty and not on the number of papers. Conjugate gradients would need ever more.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np

from citelens.errors import CitelensError
from citelens.text.matrices import Matrix, transposed

TOLERANCE = 2e-3  # The solver stops when the residuals' weighted RMS is this share of the target's.
# Real full texts need under 100 passes at any penalty. Where rows are nearly dependent, as with a small
# vocabulary, it takes about 10 / penalty, so this allows for penalties down to 0.001.
MAX_PASSES = 20_000


class Block(NamedTuple):
    """A group of the design matrix's columns that share one penalty."""

    matrix: Matrix  # [sample, column]
    kernel_weight: float = 1  # The penalty on these columns is divided by it.

    def coefficients(self, dual: np.ndarray) -> np.ndarray:
        """Return these columns' coefficients, given the dual solution from `solve`."""
        return np.float32(self.kernel_weight) * (transposed(self.matrix) @ dual)


@numba.njit(nogil=True, cache=True)
def _coordinate_pass(
    blocks: Any,
    order: np.ndarray,
    target: np.ndarray,
    penalties: np.ndarray,
    dual: np.ndarray,
    intercept: float,
) -> tuple[float, float]:
    """Update each sample's dual variable once, and the blocks' coefficients with it, in place.

    At the optimum, a sample's error is its penalty times its dual variable, and a *residual* is what is left
    over. Return the new intercept, and the sum of the squared residuals, each divided by its penalty.
    """
    squared_residuals = 0.0
    for i in order:
        prediction = intercept
        squared_norm = 1.0  # The intercept is a column of ones.
        for indptr, indices, values, kernel_weight, coefficients in blocks:
            product = squares = 0.0
            for entry in range(indptr[i], indptr[i + 1]):
                product += coefficients[indices[entry]] * values[entry]
                squares += values[entry] * values[entry]
            prediction += product
            squared_norm += kernel_weight * squares
        residual = target[i] - prediction - penalties[i] * dual[i]
        step = residual / (squared_norm + penalties[i])
        dual[i] += step
        intercept += step
        squared_residuals += residual**2 / penalties[i]
        for indptr, indices, values, kernel_weight, coefficients in blocks:
            block_step = np.float32(kernel_weight * step)
            for entry in range(indptr[i], indptr[i + 1]):
                coefficients[indices[entry]] += block_step * values[entry]
    return intercept, squared_residuals


def solve(
    blocks: Sequence[Block], target: np.ndarray, weights: np.ndarray, penalty: float, setting: str
) -> np.ndarray:
    """Return the dual solution, one number per sample, which `Block.coefficients` turns into coefficients.

    `weights` are the samples' weights, and a sample of weight 0 is left out. The intercept is not returned.
    If the solver does not converge, it raises an error that names `setting`, the penalty's key in the config.
    """
    samples = np.flatnonzero(weights)
    penalties = penalty / np.maximum(weights, 1e-30, dtype=float)  # [sample]
    dual = np.zeros(len(target))
    intercept = float(np.average(target, weights=weights))
    threshold = TOLERANCE**2 * np.sum((target - intercept) ** 2 / penalties)
    block_arrays = tuple(map(_block_arrays, blocks))
    random = np.random.default_rng(0)
    for _ in range(MAX_PASSES):
        order = random.permutation(samples)
        intercept, squared_residuals = _coordinate_pass(
            block_arrays, order, target, penalties, dual, intercept
        )
        if squared_residuals <= threshold:
            return dual.astype(np.float32)
        intercept += dual.sum()  # A pass penalises only the intercept's change, so in the end it is free.
    raise CitelensError(
        f"The ridge regression did not converge in {MAX_PASSES:,} passes, because the penalty {penalty:g} is "
        f"too small for these papers. Raise {setting}, or its value under forecast.overrides, and run again."
    )


def _block_arrays(block: Block) -> tuple[np.ndarray, np.ndarray, np.ndarray, float, np.ndarray]:
    """Return a block as `_coordinate_pass` takes it, with coefficients of zero."""
    matrix = block.matrix
    # Unsigned indices spare numba its test for negative ones.
    indptr = matrix.indptr.astype(np.uint64)
    indices = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return indptr, indices, matrix.data, float(block.kernel_weight), np.zeros(matrix.shape[1], np.float32)
