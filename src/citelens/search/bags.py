"""Hold papers as bags of hashed items: their words, their authors, the works that they cite, and their names.

The digest compares a library with a corpus by these. They are plain counts, and a paper's depend on no later
paper, so the bags of a whole corpus can be weighted as of any month.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from citelens.text.matrices import Matrix, incidence


class Bags(NamedTuple):
    """One bag for each of some papers. Column i counts the item whose hash is `hashes[i]`."""

    counts: Matrix  # [paper, item]
    hashes: np.ndarray  # [item], sorted

    @classmethod
    def from_occurrences(cls, n_papers: int, papers: Any, hashes: np.ndarray, weights: Any = 1) -> "Bags":
        """Add up the weights of some occurrences. Each has its paper's position and its item's hash."""
        columns, distinct = pd.factorize(hashes, sort=True)
        values = np.broadcast_to(np.asarray(weights, np.float32), len(columns)).copy()
        return cls(Matrix((values, (papers, columns)), (n_papers, len(distinct))), distinct)

    def take(self, papers: np.ndarray | slice) -> "Bags":
        """Return the bags of some of the papers, with columns for only the items that those have."""
        counts = self.counts[papers]
        is_used = np.zeros(len(self.hashes), bool)
        is_used[counts.indices] = True
        columns = (np.cumsum(is_used, dtype=np.int32) - 1).take(counts.indices)
        shape = (counts.shape[0], is_used.sum())
        return Bags(Matrix((counts.data, columns, counts.indptr), shape), self.hashes[is_used])

    def column_map(self, other: "Bags") -> Matrix:
        """Return an [item, item of the other bags] matrix that is 1 where both are the same item."""
        first = np.searchsorted(other.hashes, self.hashes)
        shared = np.flatnonzero(np.searchsorted(other.hashes, self.hashes, "right") > first)
        return incidence(shared, first[shared], (len(self.hashes), len(other.hashes)))


class PaperBags(NamedTuple):
    """The bags of some papers. A *work key* is a string by which a reference names a paper."""

    words: Bags  # the stems in the title and the abstract
    authors: Bags
    references: Bags  # the work key of each reference, weighted by how much the text says of it
    names: Bags  # every work key of the paper itself

    @classmethod
    def from_contents(cls, contents: dict[str, Any]) -> "PaperBags":
        """Pick the bags out of what `contents` returned."""
        return cls._make(Bags(contents[field], contents[f"{field}.hashes"]) for field in cls._fields)

    def contents(self) -> dict[str, Any]:
        """Return the matrices and arrays by name, to be stored."""
        fields = self._asdict().items()
        return {field: bags.counts for field, bags in fields} | {
            f"{field}.hashes": bags.hashes for field, bags in fields
        }

    @classmethod
    def from_arrays(cls, arrays: list[np.ndarray]) -> "PaperBags":
        """Put the bags together from what `arrays` returned."""
        fields = []
        for values, columns, starts, hashes in zip(*(arrays[i::4] for i in range(4)), strict=True):
            fields.append(Bags(Matrix((values, columns, starts), (len(starts) - 1, len(hashes))), hashes))
        return cls._make(fields)

    def arrays(self) -> list[np.ndarray]:
        """Return four plain arrays for each field, to be cached."""
        return [
            array for counts, hashes in self for array in (counts.data, counts.indices, counts.indptr, hashes)
        ]

    def take(self, papers: np.ndarray | slice) -> "PaperBags":
        """Return the bags of some of the papers."""
        return PaperBags._make(bags.take(papers) for bags in self)
