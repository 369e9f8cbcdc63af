"""List the files of a corpus's sources, and give each the name by which the tables and messages know it.

A source is a folder or a file that the user named. Where the only source is a folder, a file's name is its
path within that folder. Otherwise it begins with the source's name, as in "papers/a.pdf" or "library.bib".
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from citelens.io.files import path_as_text
from citelens.parsing.folder import find_tables, list_folder

Sources = Path | Sequence[Path]


class FolderTables(NamedTuple):
    """The optional tables of one source folder. The names of the folder's files begin with `prefix`."""

    prefix: str
    metadata: Path | None
    citations: Path | None


def list_sources(sources: Sources, results: Path | None = None) -> dict[str, Path]:
    """Return the files that should hold papers, by name. One that lies in two sources is listed once."""
    files: dict[str, Path] = {}
    listed: set[Path] = set()
    for source, prefix in _prefixes(sources).items():
        found = list_folder(source, results).papers if source.is_dir() else [source]
        root = source if source.is_dir() else source.parent
        files |= {prefix + path_as_text(path.relative_to(root)): path for path in found if path not in listed}
        listed.update(found)
    return files


def list_tables(sources: Sources) -> list[FolderTables]:
    """Return the metadata and citations tables of each source that is a folder."""
    prefixes = _prefixes(sources).items()
    return [FolderTables(prefix, *find_tables(source)) for source, prefix in prefixes if source.is_dir()]


def as_list(sources: Sources) -> list[Path]:
    """Return the sources as a list."""
    return [sources] if isinstance(sources, Path) else list(sources)


def _prefixes(sources: Sources) -> dict[Path, str]:
    """Return what the names of each source's files begin with. Sources of one name keep their whole path."""
    paths = as_list(sources)
    if len(paths) == 1:
        return {paths[0]: ""}
    n_named = Counter(path.name for path in paths)
    prefixes = {}
    for path in paths:
        label = Path(path.name) if n_named[path.name] == 1 else path
        folder = label if path.is_dir() else label.parent
        prefixes[path] = f"{path_as_text(folder)}/" if folder.name else ""
    return prefixes
