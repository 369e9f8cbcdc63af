"""Costly arrays, kept under the stamp of all that they depend on. A damaged one is made again."""

from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from citelens.io.atomic import atomic_write
from citelens.io.costs import NO_COST, Cost, ledger


class Cache(NamedTuple):
    folder: Path | None = None  # without one, nothing is kept

    def get(self, key: str) -> np.ndarray | None:
        """Return the array, if it is kept, and charge the job what it cost."""
        if self.folder is None:
            return None
        try:
            with (self.folder / f"{key}.npz").open("rb") as file, np.load(file) as entry:
                values, cost = entry["values"], Cost(*entry["cost"].tolist())
        except (OSError, ValueError, EOFError, KeyError, BadZipFile):
            return None
        ledger.reused[key] = cost
        return values

    def put(self, key: str, values: np.ndarray, cost: Cost = NO_COST) -> np.ndarray:
        """Keep the array with what it cost, and return it."""
        ledger.made.add(key)
        if self.folder:
            with atomic_write(self.folder / f"{key}.npz", shared=True) as file:
                np.savez(file, values=values, cost=cost)
        return values
