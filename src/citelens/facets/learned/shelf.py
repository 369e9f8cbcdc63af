"""What each paper brings to a query by itself, whoever cites it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from citelens.facets.learned.reader import Profiles
from citelens.matrices import Matrix, hashed_incidence, incidence, with_data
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


def cites_matrix(links: pd.DataFrame, n_citing: int, n_cited: int) -> Matrix:
    """`links` has a row for each reference and for each mention, so what a paper dwells on weighs more."""
    counts = Matrix((np.ones(len(links), np.float32), (links.citing, links.cited)), (n_citing, n_cited))
    return with_data(counts, np.sqrt(counts.data) / 2)


def choose(rows: np.ndarray, n_papers: int) -> Matrix:
    (real,) = np.nonzero(rows != NONE)
    return incidence(real, rows[real], (len(rows), n_papers))
