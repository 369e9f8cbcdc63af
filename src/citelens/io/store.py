"""Saved models and indexes: a folder of plain arrays, which are mapped into memory and never unpickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from citelens.errors import CitelensError, DamagedError

FORMAT_VERSION = 1
_PARTS = ("data", "indices", "indptr")


def save(folder: Path, contents: Mapping[str, Any]) -> None:
    """Each value is an array, a sparse matrix, or plain JSON data."""
    folder.mkdir(parents=True, exist_ok=True)
    listing: dict[str, Any] = {"format_version": FORMAT_VERSION, "arrays": [], "matrices": {}, "values": {}}
    for name, value in contents.items():
        if sparse.issparse(value):
            listing["matrices"][name] = value.shape
            for part in _PARTS:
                np.save(folder / f"{name}.{part}.npy", getattr(value, part), allow_pickle=False)
        elif isinstance(value, np.ndarray):
            listing["arrays"].append(name)
            np.save(folder / f"{name}.npy", value, allow_pickle=False)
        else:
            listing["values"][name] = value
    (folder / "contents.json").write_text(json.dumps(listing))


def load(folder: Path) -> dict[str, Any]:
    def array(name: str) -> np.ndarray:
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c", allow_pickle=False))

    try:
        listing = json.loads((folder / "contents.json").read_text())
        if (version := listing["format_version"]) > FORMAT_VERSION:
            raise CitelensError(f"{folder} was written by a later citelens (format {version}). Upgrade it.")
        matrices = {
            name: sparse.csr_matrix(tuple(array(f"{name}.{part}") for part in _PARTS), shape)
            for name, shape in listing["matrices"].items()
        }
        return listing["values"] | matrices | {name: array(name) for name in listing["arrays"]}
    except (OSError, ValueError, EOFError) as error:
        raise DamagedError(folder, error) from None
