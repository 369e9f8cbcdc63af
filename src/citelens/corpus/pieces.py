"""Memory-mapped arrays cut into pieces per paper: tokens, words and frozen features, each prepared once."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

TITLE, ABSTRACT, BODY = 0, 1, 2  # positions among the pieces of `Corpus.texts`


def write_pieces(folder: Path, papers: Iterable[tuple[int, Sequence[ArrayLike]]], dtype: DTypeLike) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    bounds: dict[int, np.ndarray] = {}
    end, shape = 0, np.zeros(0, dtype).shape
    with (folder / "values.bin").open("wb") as file:
        for row, pieces in papers:
            arrays = [np.asarray(piece, dtype) for piece in pieces]
            bounds[row] = np.cumsum([end, *map(len, arrays)])
            end, shape = bounds[row][-1], arrays[0].shape
            file.write(np.concatenate(arrays).tobytes())
        file.write(b"\0")  # an empty file cannot be mapped
    ordered = [bounds.get(row, np.zeros(0, np.int64)) for row in range(max(bounds) + 1)]
    np.savez(
        folder / "index.npz",
        bounds=np.concatenate(ordered),
        starts=np.cumsum([0, *map(len, ordered)]),
        shape=[end, *shape[1:]],
        dtype=np.dtype(dtype).str,
    )


class Pieces:
    def __init__(self, folder: Path) -> None:
        with np.load(folder / "index.npz") as index:
            self._bounds, self._starts = index["bounds"], index["starts"]
            shape = tuple(index["shape"])
            self.values = np.asarray(np.memmap(folder / "values.bin", str(index["dtype"]), "r", shape=shape))

    def bounds(self, row: int) -> list[int]:
        """Piece i of the paper is `values[bounds[i] : bounds[i + 1]]`."""
        return self._bounds[self._starts[row] : self._starts[row + 1]].tolist()

    def whole(self, row: int) -> np.ndarray:
        bounds = self.bounds(row)
        return self.values[bounds[0] : bounds[-1]]
