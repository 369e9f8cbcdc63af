"""Hold what the reranker knows of each paper by itself: its text vectors, references, authors and month.

None of it depends on who cites the paper, so a paper from outside the corpus has the same features. A paper
of the corpus is named by its row number. A facet is the objective, the method or the result, and a month is
an integer, 12 * year + month - 1.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from citelens.similarity.learned.facet_encoder import Profiles
from citelens.text.matrices import Matrix, hashed_incidence, incidence, normalize_rows, scale_rows, with_data
from citelens.text.names import author_key

NO_PAPER = -1  # It stands in place of a row number.
AUTHOR_HASH_BUCKETS = 2**20
_SPARSE_FIELDS = ("title", "abstract", "whole", "cites", "authors")
_TRANSPOSED_SUFFIX = ".turned"  # It ends the stored key of a transposed matrix. Stored indexes depend on it.


class PaperFeatures(NamedTuple):
    """The features of some papers. The fields' names are also their keys in a stored index."""

    title: Matrix  # [paper, word], unit TF-IDF vectors
    abstract: Matrix  # the same for the abstract
    whole: Matrix  # the same for the whole text
    cites: Matrix  # [paper, paper of the corpus], as `cites_matrix` gives it
    authors: Matrix  # [paper, hashed author name]
    facets: np.ndarray  # [facet, paper, width], unit vectors
    months: np.ndarray  # [paper]
    meaning: np.ndarray  # [paper, width], as `centred_meaning` gives it. Without an encoder, the width is 0.

    @classmethod
    def build(
        cls,
        profiles: Profiles,
        cites: Matrix,
        authors: Sequence[Sequence[str]],
        months: np.ndarray,
        meaning: np.ndarray | None = None,
    ) -> "PaperFeatures":
        """Join the text encoder's output with each paper's references, authors' names, month and meaning."""
        author_keys = [filter(None, map(author_key, names)) for names in authors]
        return cls(
            title=profiles.title,
            abstract=profiles.abstract,
            whole=profiles.whole,
            cites=cites,
            authors=hashed_incidence(author_keys, AUTHOR_HASH_BUCKETS),
            facets=profiles.facets,
            months=months,
            meaning=_no_meaning(len(months)) if meaning is None else meaning,
        )

    @classmethod
    def from_contents(cls, contents: dict[str, Any]) -> "PaperFeatures":
        """Pick the features out of a stored index."""
        contents = {"meaning": _no_meaning(len(contents["months"]))} | contents  # The first release had none.
        return cls._make(contents[field] for field in cls._fields)

    @property
    def n_papers(self) -> int:
        """Return the number of papers."""
        return len(self.months)

    def take(self, rows: np.ndarray) -> "PaperFeatures":
        """Return the features of the papers in these rows. NO_PAPER gives a paper whose vectors are zero."""
        selector = one_hot_rows(rows, self.n_papers)
        return self._map_sparse(lambda matrix: selector @ matrix)._replace(
            facets=self.facets[:, rows] * (rows != NO_PAPER)[:, None],
            months=self.months[rows],
            meaning=selector @ self.meaning,
        )

    def transposed(self) -> "PaperFeatures":
        """Return the features with the papers as the columns of each sparse matrix.

        Candidates take this form, so that `query.title @ candidates.title` is [query, paper].
        """
        return self._map_sparse(lambda matrix: matrix.T.tocsr())

    def transposed_contents(self) -> dict[str, Matrix]:
        """Return the matrices of features that are already transposed, under their stored keys."""
        return {field + _TRANSPOSED_SUFFIX: getattr(self, field) for field in _SPARSE_FIELDS}

    def transposed_from(self, contents: dict[str, Any]) -> "PaperFeatures":
        """Return what `transposed` would, but with the matrices that a stored index already holds."""
        return self._replace(**{field: contents[field + _TRANSPOSED_SUFFIX] for field in _SPARSE_FIELDS})

    def with_references_of(self, use_citing: np.ndarray) -> "PaperFeatures":
        """Return the features without the references of any paper that the [paper] mask leaves out."""
        cites = scale_rows(self.cites, use_citing)
        cites.eliminate_zeros()
        return self._replace(cites=cites)

    def _map_sparse(self, function: Callable[[Matrix], Matrix]) -> "PaperFeatures":
        return self._replace(**{field: function(getattr(self, field)) for field in _SPARSE_FIELDS})


def centred_meaning(vectors: np.ndarray, corpus_vectors: np.ndarray) -> np.ndarray:
    """Return sentence vectors of length 1, without what all the corpus's papers have in common.

    A text that the encoder cannot read has a vector of zeros, and keeps it.
    """
    return normalize_rows(vectors - corpus_vectors.mean(0)) * vectors.any(1, keepdims=True)


def _no_meaning(n_papers: int) -> np.ndarray:
    return np.zeros((n_papers, 0), np.float32)


def cites_matrix(links: pd.DataFrame, n_citing: int, n_cited: int) -> Matrix:
    """Return [citing, cited] weights that grow with the square root of how often a link is given.

    `links` has a row for each reference and for each mention, so what a paper dwells on weighs more.
    """
    counts = Matrix((np.ones(len(links), np.float32), (links.citing, links.cited)), (n_citing, n_cited))
    return with_data(counts, np.sqrt(counts.data) / 2)


def one_hot_rows(rows: np.ndarray, n_papers: int) -> Matrix:
    """Return a sparse [len(rows), paper] one-hot matrix, in which NO_PAPER gives a row of zeros."""
    (positions,) = np.nonzero(rows != NO_PAPER)
    return incidence(positions, rows[positions], (len(rows), n_papers))
