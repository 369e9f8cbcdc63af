"""Costly arrays, kept under the stamp of all that they depend on. A damaged one is made again."""

from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from citelens.atomic import whole_file


class Kept(NamedTuple):
    folder: Path | None = None  # without one, nothing is kept

    def get(self, key: str) -> np.ndarray | None:
        if self.folder is None:
            return None
        try:
            with (self.folder / f"{key}.npz").open("rb") as file:
                return np.load(file)["values"]
        except (OSError, ValueError, EOFError, BadZipFile):
            return None

    def put(self, key: str, values: np.ndarray) -> np.ndarray:
        if self.folder:
            with whole_file(self.folder / f"{key}.npz", shared=True) as file:
                np.savez(file, values=values)
        return values
