"""Ragged arrays on disk: for each paper, a list of arrays of different lengths, such as its sections' tokens.

A paper is named by its row in the corpus, and its arrays are its parts. `values.bin` holds all values end to
end, and `index.npz` holds where each part starts.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from citelens.errors import DamagedError
from citelens.io.cache import Cache
from citelens.io.costs import Stopwatch
from citelens.io.fingerprints import FINGERPRINT_LENGTH, fingerprint
from citelens.io.progress import log


def write_ragged(
    folder: Path,
    papers: Iterable[tuple[int, Sequence[ArrayLike]]],
    dtype: DTypeLike,
    fingerprints: dict[int, str] | None = None,
) -> None:
    """Write each (row, parts), in any order. `fingerprints` identifies each row's contents for later keys."""
    folder.mkdir(parents=True, exist_ok=True)
    bounds: dict[int, np.ndarray] = {}
    end, shape = 0, np.zeros(0, dtype).shape
    with (folder / "values.bin").open("wb") as file:
        for row, parts in papers:
            arrays = [np.asarray(part, dtype) for part in parts]
            bounds[row] = np.cumsum([end, *map(len, arrays)])
            end, shape = bounds[row][-1], arrays[0].shape
            file.write(np.concatenate(arrays).tobytes())
    rows = range(max(bounds) + 1)
    ordered = [bounds.get(row, np.zeros(0, np.int64)) for row in rows]
    by_row = [fingerprints.get(row, "") for row in rows] if fingerprints else []
    np.savez(
        folder / "index.npz",
        bounds=np.concatenate(ordered),
        starts=np.cumsum([0, *map(len, ordered)]),
        shape=[end, *shape[1:]],
        dtype=np.dtype(dtype).str,
        stamps=np.array(by_row, f"S{FINGERPRINT_LENGTH}"),
    )


def write_cached_ragged(
    folder: Path,
    cache: Cache,
    sources: Iterable[tuple[int, Sequence[Any]]],
    prepare: Callable[[int, Any], Sequence[ArrayLike]],
    settings_key: str,
    dtype: DTypeLike,
) -> None:
    """Write `prepare(row, source)` for each paper, calling it only for those that the cache lacks.

    `settings_key` is the cache key of all that `prepare` depends on besides the paper's source.
    """
    keys: dict[int, str] = {}
    n_new = 0

    def papers() -> Iterator[tuple[int, Sequence[ArrayLike]]]:
        nonlocal n_new
        for row, source in sources:
            keys[row] = fingerprint(settings_key, *source)
            if entry := cache.get(keys[row]):
                values, bounds = entry
                yield row, _split(values, bounds)
            else:
                stopwatch = Stopwatch()
                parts = [np.asarray(part, dtype) for part in prepare(row, source)]
                cache.put(
                    keys[row], [np.concatenate(parts), np.cumsum([0, *map(len, parts)])], stopwatch.lap()
                )
                n_new += 1
                yield row, parts

    write_ragged(folder, papers(), dtype, keys)
    log.info("%d of %d papers were new", n_new, len(keys))


class RaggedArrays:
    """Reads what `write_ragged` wrote, a paper at a time, so that memory does not grow with the corpus."""

    def __init__(self, folder: Path) -> None:
        self._file = str(folder / "values.bin")
        try:
            with (folder / "index.npz").open("rb") as file, np.load(file) as index:
                self._bounds, self._starts = index["bounds"], index["starts"]
                self.fingerprints = index["stamps"]  # [row]
                length, *shape = index["shape"].tolist()
                self.item = np.dtype((str(index["dtype"]), tuple(shape)))  # the type and shape of one value
            if Path(self._file).stat().st_size != length * self.item.itemsize:
                raise EOFError("its values are cut short")
        except (OSError, ValueError, EOFError, KeyError, BadZipFile) as error:
            raise DamagedError(folder, error) from None

    def bounds(self, row: int) -> np.ndarray:
        """Return where the paper's parts start: part i is `whole(row)[bounds[i] : bounds[i + 1]]`."""
        bounds = self._bounds[self._starts[row] : self._starts[row + 1]]
        return bounds - bounds[0]

    def whole(self, row: int) -> np.ndarray:
        """Return all parts of the paper as one array."""
        start, end = self._bounds[self._starts[row]], self._bounds[self._starts[row + 1] - 1]
        with open(self._file, "rb", buffering=0) as file:  # noqa: PTH123, since this is called often
            size = self.item.itemsize
            return np.frombuffer(os.pread(file.fileno(), (end - start) * size, start * size), self.item)

    def read(self, row: int) -> list[np.ndarray]:
        """Return the paper's parts."""
        return _split(self.whole(row), self.bounds(row))


def _split(values: np.ndarray, bounds: np.ndarray) -> list[np.ndarray]:
    return [values[start:end] for start, end in pairwise(bounds.tolist())]
