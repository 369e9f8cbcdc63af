"""What each paper brings to a query by itself, whoever cites it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from citelens.facets.learned.reader import Profiles
from citelens.matrices import Matrix, hashed_incidence, incidence
from citelens.parsing.names import person

NONE = -1  # as a row
AUTHOR_COLUMNS = 2**20


class Shelf(NamedTuple):
    title: Matrix
    abstract: Matrix
    whole: Matrix
    cites: Matrix  # [paper, paper of the corpus]
    authors: Matrix
    facets: np.ndarray
    months: np.ndarray

    @classmethod
    def of(
        cls, profiles: Profiles, cites: Matrix, teams: Sequence[Sequence[str]], months: np.ndarray
    ) -> "Shelf":
        authors = hashed_incidence([filter(None, map(person, team)) for team in teams], AUTHOR_COLUMNS)
        return cls(*profiles[:3], cites, authors, profiles.facets, months)

    def take(self, rows: np.ndarray) -> "Shelf":
        """A row of NONE gives a blank paper."""
        chooser = choose(rows, len(self.months))
        matrices: Any = (chooser @ matrix for matrix in self[:5])
        return Shelf._make([*matrices, self.facets[:, rows] * (rows != NONE)[:, None], self.months[rows]])

    def turned(self) -> "Shelf":
        """With the papers as the columns of its matrices: the form of candidates."""
        return Shelf._make([*(matrix.T.tocsr() for matrix in self[:5]), *self[5:]])


def choose(rows: np.ndarray, n_papers: int) -> Matrix:
    (real,) = np.nonzero(rows != NONE)
    return incidence(real, rows[real], (len(rows), n_papers))
