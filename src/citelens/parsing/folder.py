"""List a user's folder of papers: the files that should hold papers, and its two optional tables.

The tables stand at the top of the folder. `metadata.csv` gives titles, authors and dates, and `citations.csv`
gives the papers' citations. Either may also be TSV or JSON lines, and compressed. With no papers beside it,
`metadata.csv` is itself the list of papers, and is read as an export.
"""

import os
from pathlib import Path
from typing import NamedTuple

from citelens.errors import CitelensError
from citelens.io.files import uncompressed_name
from citelens.parsing.exports import zotero
from citelens.parsing.outputs import OutputFinder

_TABLE_FORMATS = (".csv", ".tsv", ".jsonl")


class Listing(NamedTuple):
    """The files of a folder of papers, sorted by their use. A table that the folder lacks is None."""

    papers: list[Path]
    metadata: Path | None
    citations: Path | None


def list_folder(folder: Path, results: Path | None = None) -> Listing:
    """List the folder and its subfolders, following links and entering each folder once.

    Hidden files are left out, and so is what citelens wrote, to `results` or in other runs. Of a Zotero
    data folder only the database is listed, since its items name their files, and the PDFs that have no item.
    """
    files: list[Path] = []
    visited = set()
    outputs = OutputFinder(results)
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append, followlinks=True):
        visited.add(Path(parent).resolve())
        written = outputs.written_in(Path(parent), folders, names)
        if zotero.DATABASE in names:
            written = {*written, *filter(zotero.is_zotero_file, [*folders, *names])}
            files += zotero.standalone_pdfs(Path(parent))
        wanted = [name for name in folders if name[0] != "." and name not in written]
        # os.walk enters only the folders that are left in this list.
        folders[:] = sorted(name for name in wanted if Path(parent, name).resolve() not in visited)
        files += [Path(parent, name) for name in sorted(names) if name[0] != "." and name not in written]
    # A folder that cannot be opened is listed as a file, so that it is later reported as skipped.
    files += [Path(error.filename) for error in errors]
    metadata, citations = _named_tables(folder)
    papers = [path for path in files if path not in (metadata, citations)]
    if metadata and all(map(_is_readme, papers)):
        return Listing([metadata, *papers], None, citations)
    return Listing(papers, metadata, citations)


def find_tables(folder: Path) -> list[Path | None]:
    """Return the paths of the metadata table and the citations table, with None for one that is missing."""
    metadata, citations = _named_tables(folder)
    return [list_folder(folder).metadata if metadata else None, citations]


def _is_readme(path: Path) -> bool:
    return path.stem.lower() in ("readme", "license")


def _named_tables(folder: Path) -> list[Path | None]:
    top = sorted(path for path in folder.iterdir() if uncompressed_name(path).suffix in _TABLE_FORMATS)
    tables = []
    for stem in ("metadata", "citations"):
        found = [path for path in top if uncompressed_name(path).stem == stem]
        if len(found) > 1:
            raise CitelensError(f"{folder} has both {found[0].name} and {found[1].name}. Keep one of them.")
        tables.append(found[0] if found else None)
    return tables
