"""Arrays on disk, cut into pieces per paper: tokens, words and frozen features, each prepared once."""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from citelens.errors import DamagedError
from citelens.io.costs import Cost, Stopwatch, ledger, total
from citelens.io.fingerprints import FINGERPRINT_LENGTH, fingerprint
from citelens.io.progress import log


def write_ragged(
    folder: Path,
    papers: Iterable[tuple[int, Sequence[ArrayLike]]],
    dtype: DTypeLike,
    stamps: dict[int, str] | None = None,
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    bounds: dict[int, np.ndarray] = {}
    end, shape = 0, np.zeros(0, dtype).shape
    with (folder / "values.bin").open("wb") as file:
        for row, pieces in papers:
            arrays = [np.asarray(piece, dtype) for piece in pieces]
            bounds[row] = np.cumsum([end, *map(len, arrays)])
            end, shape = bounds[row][-1], arrays[0].shape
            file.write(np.concatenate(arrays).tobytes())
    rows = range(max(bounds) + 1)
    ordered = [bounds.get(row, np.zeros(0, np.int64)) for row in rows]
    np.savez(
        folder / "index.npz",
        bounds=np.concatenate(ordered),
        starts=np.cumsum([0, *map(len, ordered)]),
        shape=[end, *shape[1:]],
        dtype=np.dtype(dtype).str,
        stamps=np.array([stamps.get(row, "") for row in rows] if stamps else [], f"S{FINGERPRINT_LENGTH}"),
    )


def write_cached_ragged(
    folder: Path,
    kept: Path | None,
    sources: Iterable[tuple[int, Sequence[Any]]],
    prepare: Callable[[int, Any], Sequence[ArrayLike]],
    recipe: str,
    dtype: DTypeLike,
) -> None:
    """Prepare each (row, source), unless the last version, in `kept`, did so by the same recipe."""
    last, stamps = None, {}
    costs: dict[str, Cost] = {}  # by stamp
    reused: list[Cost] = []
    if kept:
        with suppress(DamagedError, OSError, ValueError):
            costs = {key: Cost(*cost) for key, cost in json.loads((kept / "costs.json").read_text()).items()}
            last = RaggedArrays(kept)
    rows = {own.decode(): row for row, own in enumerate(last.stamps.tolist())} if last else {}

    def papers() -> Iterator[tuple[int, Sequence[ArrayLike]]]:
        for row, source in sources:
            stamps[row] = key = fingerprint(recipe, *source)
            if last and key in rows:
                pieces: Sequence[ArrayLike] = last.read(rows[key])
                reused.append(costs[key])
            else:
                stopwatch = Stopwatch()
                pieces = prepare(row, source)
                costs[key] = stopwatch.lap()
            yield row, pieces

    write_ragged(folder, papers(), dtype, stamps)
    log.info("%d of %d papers were new", len(stamps) - len(reused), len(stamps))
    if kept:
        ledger.reused[str(kept)] = total(reused)
        shutil.rmtree(kept, ignore_errors=True)
        with suppress(OSError):  # Links take no space. Where there are none, the next version starts anew.
            shutil.copytree(folder, kept, copy_function=os.link)
            (kept / "costs.json").write_text(json.dumps({key: costs[key] for key in stamps.values()}))


class RaggedArrays:
    """A paper is read when it is asked for, so a job's memory does not grow with the text."""

    def __init__(self, folder: Path) -> None:
        self._file = str(folder / "values.bin")
        try:
            with (folder / "index.npz").open("rb") as file, np.load(file) as index:
                self._bounds, self._starts, self.stamps = index["bounds"], index["starts"], index["stamps"]
                length, *shape = index["shape"].tolist()
                self.item = np.dtype((str(index["dtype"]), tuple(shape)))
            if Path(self._file).stat().st_size != length * self.item.itemsize:
                raise EOFError("its values are cut short")
        except (OSError, ValueError, EOFError, KeyError, BadZipFile) as error:
            raise DamagedError(folder, error) from None

    def bounds(self, row: int) -> np.ndarray:
        """Piece i of the paper is `whole(row)[bounds[i] : bounds[i + 1]]`."""
        bounds = self._bounds[self._starts[row] : self._starts[row + 1]]
        return bounds - bounds[0]

    def whole(self, row: int) -> np.ndarray:
        start, end = self._bounds[self._starts[row]], self._bounds[self._starts[row + 1] - 1]
        with open(self._file, "rb", buffering=0) as file:  # noqa: PTH123, since this is called often
            size = self.item.itemsize
            return np.frombuffer(os.pread(file.fileno(), (end - start) * size, start * size), self.item)

    def read(self, row: int) -> list[np.ndarray]:
        whole = self.whole(row)
        return [whole[start:end] for start, end in pairwise(self.bounds(row).tolist())]
