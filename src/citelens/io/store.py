"""Save and load models and indexes as folders of plain arrays, which are memory-mapped and never unpickled.

A dense array is one .npy file, and a sparse matrix is three. The file contents.json lists them, and holds all
other values.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from citelens.errors import CitelensError, DamagedError

FORMAT_VERSION = 1  # `load` refuses a folder that was written with a higher version.
_CSR_ARRAYS = ("data", "indices", "indptr")  # SciPy stores a CSR matrix in these attributes.


def save(folder: Path, contents: Mapping[str, Any]) -> None:
    """Write a dict whose values are NumPy arrays, sparse matrices in CSR format, or plain JSON data."""
    folder.mkdir(parents=True, exist_ok=True)
    listing: dict[str, Any] = {"format_version": FORMAT_VERSION, "arrays": [], "matrices": {}, "values": {}}
    for name, value in contents.items():
        if sparse.issparse(value):
            listing["matrices"][name] = value.shape
            for part in _CSR_ARRAYS:
                np.save(folder / f"{name}.{part}.npy", getattr(value, part), allow_pickle=False)
        elif isinstance(value, np.ndarray):
            listing["arrays"].append(name)
            np.save(folder / f"{name}.npy", value, allow_pickle=False)
        else:
            listing["values"][name] = value
    (folder / "contents.json").write_text(json.dumps(listing))


def load(folder: Path) -> dict[str, Any]:
    """Return the dict that `save` wrote. Its arrays are copy-on-write, so the files never change."""

    def load_array(name: str) -> np.ndarray:
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c", allow_pickle=False))

    try:
        listing = json.loads((folder / "contents.json").read_text())
        version = listing["format_version"]
        if version > FORMAT_VERSION:
            raise CitelensError(f"{folder} was written by a later citelens (format {version}). Upgrade it.")
        matrices = {
            name: sparse.csr_matrix(tuple(load_array(f"{name}.{part}") for part in _CSR_ARRAYS), shape)
            for name, shape in listing["matrices"].items()
        }
        return listing["values"] | matrices | {name: load_array(name) for name in listing["arrays"]}
    except (OSError, ValueError, EOFError) as error:
        raise DamagedError(folder, error) from None
