"""The one cache, for work per paper and per month: parsed files, tokens, frozen features and forecasts.

Snakemake reruns a whole job when any of its input changes. Through this cache, such a job repeats only the
papers and months that are new. An entry is a file that is named by the digest of its stage's version, its
data and its settings, so entries never go stale and nothing needs to delete them.
"""

import io
import struct
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from citelens.io.costs import NO_COST, Cost, ledger
from citelens.io.fingerprints import fingerprint
from citelens.io.versions import VERSIONS

_CHECKSUM_BYTES = 4
_HEADER = struct.Struct("<dddI")  # what the entry cost to compute, then the number of its arrays


def cache_key(stage: str, *inputs: Any) -> str:
    """Return the key of what this stage, in its present version, makes of these data and settings."""
    return fingerprint(stage, VERSIONS[stage], *inputs)


class Cache(NamedTuple):
    """A folder of entries, each a list of arrays. Any number of jobs may use it at once."""

    folder: Path | None = None  # Without a folder, nothing is stored.
    bypass: bool = False  # A forced job finds no entry, but still stores what it computes.

    def get(self, key: str) -> list[np.ndarray] | None:
        """Return an entry's arrays and charge the job their cost, or None if it is absent or damaged."""
        if self.folder is None or (self.bypass and key not in ledger.made):
            return None
        try:
            content = _entry_file(self.folder, key).read_bytes()
        except OSError:
            return None
        body = content[_CHECKSUM_BYTES:]
        if not body or content[:_CHECKSUM_BYTES] != _checksum(body):
            return None
        file = io.BytesIO(body)
        *cost, n_arrays = _HEADER.unpack(file.read(_HEADER.size))
        ledger.reused[key] = Cost(*cost)
        return [np.load(file) for _ in range(n_arrays)]

    def put(self, key: str, arrays: Sequence[np.ndarray], cost: Cost = NO_COST) -> None:
        """Store the arrays with what they cost. The checksum exposes an entry that was only half written."""
        if self.folder is None:
            return
        body = io.BytesIO()
        body.write(_HEADER.pack(*cost, len(arrays)))
        for array in arrays:
            np.save(body, array, allow_pickle=False)
        file = _entry_file(self.folder, key)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(_checksum(body.getvalue()) + body.getvalue())
        ledger.made.add(key)


def _entry_file(folder: Path, key: str) -> Path:
    return folder / key[:2] / key


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)
