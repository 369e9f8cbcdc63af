"""Aggregate values by group with NumPy, as when each paper's references are reduced to one feature."""

import numpy as np


class Groups:
    """A grouping of items. Each method takes a value per item and returns one per group, 0 if empty."""

    def __init__(self, group_of_item: np.ndarray, n_groups: int) -> None:
        self._group_of_item = group_of_item
        self._n_groups = n_groups

    def sum(self, values: np.ndarray) -> np.ndarray:
        """Return each group's sum."""
        return np.bincount(self._group_of_item, values, self._n_groups)

    def mean(self, values: np.ndarray, weights: np.ndarray | None = None, prior: float = 1) -> np.ndarray:
        """Return each group's weighted mean, shrunk by one further value of 0 whose weight is `prior`."""
        if weights is None:
            weights = np.ones(len(values))
        return self.sum(values * weights) / (self.sum(weights) + prior)

    def max(self, values: np.ndarray) -> np.ndarray:
        """Return each group's largest value, but at least 0. A NaN among its values makes that NaN."""
        largest = np.zeros(self._n_groups)
        with np.errstate(invalid="ignore"):
            np.maximum.at(largest, self._group_of_item, values)
        return largest
