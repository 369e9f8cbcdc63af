"""Publish a complete index in one step, so that questions never see a half-made one.

A corpus's `current/` folder holds numbered snapshots. Each has the corpus tables, the forecast models and
the search index that were made together. The symbolic link `current/latest` names the one that questions use.
"""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from citelens.io.links import link_tree

PARTS = ("corpus", "forecast", "search", "vectors", "encoders")  # A snapshot may have each of these folders.
LATEST = "latest"
SNAPSHOTS = "snapshots"
# This file is written last, and tells Snakemake that publishing has finished.
PUBLISHED_MARKER = "published.json"


class Snapshot(NamedTuple):
    """A snapshot locates the folders of one complete index."""

    root: Path  # This folder holds forecast/, search/, vectors/ and encoders/.
    tables: Path  # This folder holds the corpus's Parquet tables.
    modified: tuple[int, ...]  # These file times tell it from an earlier snapshot in the same folder.


def latest_snapshot(corpus_folder: Path) -> Snapshot:
    """Return the last complete index of a corpus.

    The first release's results, and a copy that lost its symbolic links, have the parts in `current/` itself.
    """
    current = corpus_folder / "current"
    link = current / LATEST
    root = current / link.readlink() if link.is_symlink() else current
    tables = root / "corpus" if (root / "corpus").is_dir() else corpus_folder / "corpus"
    listings = [tables / "summary.json", root / "forecast/contents.json", root / "search/contents.json"]
    return Snapshot(root, tables, tuple(file.stat().st_mtime_ns for file in listings if file.exists()))


def publish(current: Path, parts: Mapping[str, Path]) -> None:
    """Make these folders the latest snapshot. The one before stays, for questions that are under way."""
    snapshots = current / SNAPSHOTS
    previous = latest_snapshot(current.parent).root
    snapshots.mkdir(parents=True, exist_ok=True)
    number = 1 + max((int(path.name) for path in snapshots.iterdir() if path.name.isdigit()), default=0)
    snapshot = snapshots / str(number)
    for name, folder in parts.items():
        link_tree(folder, snapshot / name)
    _set_symlink(current / LATEST, snapshot.relative_to(current))
    for name in PARTS:
        if (snapshot / name).exists():
            _set_symlink(current / name, Path(LATEST, name))
        else:
            _remove(current / name)
    for old in set(snapshots.iterdir()) - {snapshot, previous}:
        shutil.rmtree(old, ignore_errors=True)
    (current / PUBLISHED_MARKER).write_text(json.dumps({"snapshot": number}))


def migrate(corpus_folder: Path) -> None:
    """Copy the corpus tables into an index of the first release, before a rerun replaces them."""
    current = corpus_folder / "current"
    tables = corpus_folder / "corpus"
    complete = (current / "search/contents.json").exists() and (tables / "summary.json").exists()
    if complete and not (current / "corpus").exists():
        partial = current / ".corpus.part"
        _remove(partial)
        link_tree(tables, partial)
        partial.rename(current / "corpus")


def _set_symlink(link: Path, target: Path) -> None:
    """Make a symbolic link, replacing an existing one atomically."""
    partial = link.with_name(f".{link.name}.link")
    _remove(partial)
    partial.symlink_to(target)
    if not link.is_symlink():
        _remove(link)
    partial.replace(link)


def _remove(path: Path) -> None:
    """Delete a folder, a file or a link, if it exists. What a link points to is left alone."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
