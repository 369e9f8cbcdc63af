"""Weighted ridge regression with an intercept, by coordinate ascent on one number per paper.

With rows of about unit length, the passes needed depend on the penalty and not on the number of papers.
Conjugate gradients would need ever more of them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np

from citelens.text.matrices import Matrix, transposed

TOLERANCE, MAX_PASSES = 2e-3, 500


class Block(NamedTuple):
    """Some columns of the inputs."""

    matrix: Matrix
    share: float = 1  # the penalty on these columns is divided by it

    def coefficients(self, dual: np.ndarray) -> np.ndarray:
        return np.float32(self.share) * (transposed(self.matrix) @ dual)


@numba.njit(nogil=True, cache=True)
def _sweep(
    blocks: Any, order: np.ndarray, target: np.ndarray, slack: np.ndarray, dual: np.ndarray, level: float
) -> tuple[float, float]:
    """Make each paper's error what its penalty allows. Gives the intercept, and how much was off."""
    off = 0.0
    for i in order:
        fitted, length = level, 1.0
        for starts, columns, values, share, coefficients in blocks:
            product = square = 0.0
            for place in range(starts[i], starts[i + 1]):
                product += coefficients[columns[place]] * values[place]
                square += values[place] * values[place]
            fitted, length = fitted + product, length + share * square
        excess = target[i] - fitted - slack[i] * dual[i]
        step = excess / (length + slack[i])
        dual[i], level, off = dual[i] + step, level + step, off + excess**2 / slack[i]
        for starts, columns, values, share, coefficients in blocks:
            pull = np.float32(share * step)
            for place in range(starts[i], starts[i + 1]):
                coefficients[columns[place]] += pull * values[place]
    return level, off


def solve(blocks: Sequence[Block], target: np.ndarray, weights: np.ndarray, penalty: float) -> np.ndarray:
    """The dual solution, for `Block.coefficients`. A paper of weight 0 is left out."""
    rows, random, dual = np.flatnonzero(weights), np.random.default_rng(0), np.zeros(len(target))
    slack, level = (
        penalty / np.maximum(weights, 1e-30, dtype=float),
        float(np.average(target, weights=weights)),
    )
    enough = TOLERANCE**2 * np.sum((target - level) ** 2 / slack)
    parts = tuple(  # Unsigned indices spare numba its test for negative ones.
        (
            m.indptr.astype(np.uint64),
            m.indices.astype(np.int32, copy=False).view(np.uint32),
            m.data,
            float(share),
            np.zeros(m.shape[1], np.float32),
        )
        for m, share in blocks
    )
    for _ in range(MAX_PASSES):
        level, off = _sweep(parts, random.permutation(rows), target, slack, dual, level)
        if off <= enough:
            break
        level += dual.sum()  # A pass penalises only the intercept's change, so in the end it is free.
    return dual.astype(np.float32)
