"""What each paper brings to a query by itself, whoever cites it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from citelens.similarity.learned.facet_encoder import Profiles
from citelens.text.matrices import Matrix, hashed_incidence, incidence, with_data
from citelens.text.names import author_key

NO_PAPER = -1  # as a row
AUTHOR_COLUMNS = 2**20


class PaperFeatures(NamedTuple):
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
    ) -> "PaperFeatures":
        authors = hashed_incidence([filter(None, map(author_key, team)) for team in teams], AUTHOR_COLUMNS)
        return cls(*profiles[:3], cites, authors, profiles.facets, months)

    def take(self, rows: np.ndarray) -> "PaperFeatures":
        """A row of NONE gives a blank paper."""
        chooser = one_hot_rows(rows, len(self.months))
        matrices: Any = (chooser @ matrix for matrix in self[:5])
        return PaperFeatures._make(
            [*matrices, self.facets[:, rows] * (rows != NO_PAPER)[:, None], self.months[rows]]
        )

    def turned(self) -> "PaperFeatures":
        """With the papers as the columns of its matrices: the form of candidates."""
        return PaperFeatures._make([*(matrix.T.tocsr() for matrix in self[:5]), *self[5:]])


def cites_matrix(links: pd.DataFrame, n_citing: int, n_cited: int) -> Matrix:
    """`links` has a row for each reference and for each mention, so what a paper dwells on weighs more."""
    counts = Matrix((np.ones(len(links), np.float32), (links.citing, links.cited)), (n_citing, n_cited))
    return with_data(counts, np.sqrt(counts.data) / 2)


def one_hot_rows(rows: np.ndarray, n_papers: int) -> Matrix:
    (real,) = np.nonzero(rows != NO_PAPER)
    return incidence(real, rows[real], (len(rows), n_papers))
