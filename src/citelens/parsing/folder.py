"""A folder of papers: which files hold papers, which are its tables, and how to open them."""

import os
from pathlib import Path
from typing import NamedTuple

from citelens.errors import CitelensError
from citelens.io.files import uncompressed_name
from citelens.parsing.outputs import OutputFinder

_TABLE_FORMATS = (".csv", ".tsv", ".jsonl")


class Listing(NamedTuple):
    papers: list[Path]
    metadata: Path | None
    citations: Path | None


def list_folder(folder: Path, results: Path | None = None) -> Listing:
    """List the folder, passing over hidden files and what citelens wrote, to `results` or in other runs."""
    files: list[Path] = []
    seen, outputs = set(), OutputFinder(results)
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append, followlinks=True):
        seen.add(Path(parent).resolve())
        written = outputs.written_in(Path(parent), folders, names)
        folders[:] = (name for name in folders if name not in written)
        folders[:] = sorted(f for f in folders if f[0] != "." and Path(parent, f).resolve() not in seen)
        files += [Path(parent, name) for name in sorted(names) if name[0] != "." and name not in written]
    files += [Path(error.filename) for error in errors]  # so that a locked folder is named as skipped
    tables = find_tables(folder)
    return Listing([path for path in files if path not in tables], *tables)


def find_tables(folder: Path) -> list[Path | None]:
    """The metadata table and the citations table."""
    top = sorted(path for path in folder.iterdir() if uncompressed_name(path).suffix in _TABLE_FORMATS)
    tables = []
    for stem in ("metadata", "citations"):
        found = [path for path in top if uncompressed_name(path).stem == stem]
        if len(found) > 1:
            raise CitelensError(f"{folder} has both {found[0].name} and {found[1].name}. Keep one of them.")
        tables.append(found[0] if found else None)
    return tables
