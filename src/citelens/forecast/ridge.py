"""Weighted ridge regression with an intercept, by conjugate gradients on one number per paper."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from citelens.matrices import turned


class Block(NamedTuple):
    """Some columns X of the inputs."""

    times: Callable[[np.ndarray], np.ndarray]  # X @ coefficients
    pulled: Callable[[np.ndarray], np.ndarray]  # X.T @ values
    share: float = 1  # the penalty on these columns is divided by it

    @classmethod
    def of(cls, matrix: Any, share: float = 1) -> "Block":
        return cls(matrix.dot, (turned(matrix) if sparse.issparse(matrix) else matrix.T).dot, share)


class Ridge:
    def __init__(self, blocks: Sequence[Block], weights: np.ndarray, penalty: float) -> None:
        self._blocks, self._root, self._penalty = blocks, np.sqrt(weights), np.float32(penalty)
        self._level = self._root / np.linalg.norm(self._root)  # projected out, which fits the intercept

    def solve(self, target: np.ndarray, tolerance: float) -> np.ndarray:
        def apply(dual: np.ndarray) -> np.ndarray:
            fitted = self.fitted(self.coefficients(dual))
            return self._centred(self._root * fitted) + self._penalty * dual

        system = LinearOperator((len(target), len(target)), apply, dtype=np.float32)
        return cg(system, self._centred(self._root * target), rtol=tolerance, maxiter=500)[0]

    def coefficients(self, dual: np.ndarray) -> list[np.ndarray]:
        pull = self._root * self._centred(dual)
        return [np.float32(block.share) * block.pulled(pull) for block in self._blocks]

    def fitted(self, coefficients: list[np.ndarray]) -> Any:
        """Without the intercept."""
        return sum(block.times(own) for block, own in zip(self._blocks, coefficients, strict=True))

    def _centred(self, values: np.ndarray) -> np.ndarray:
        return values - self._level * (self._level @ values)
