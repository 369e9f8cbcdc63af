"""Follow library entries to their attached files, and notice when one outside the sources has changed.

An entry may name a PDF anywhere on the disk. Which files those are is known only once the entries are read,
so the parsing job leaves a list of them, from which the next run tells whether to parse again. The list also
has the files that a LaTeX document names, such as its .bib.
"""

import json
import os
from functools import cached_property
from pathlib import Path

from citelens.io.atomic import atomic_write
from citelens.io.files import path_as_text
from citelens.io.fingerprints import file_fingerprint, fingerprint

ATTACHMENT_LIST = Path("kept/attachments.json")  # This is the list's path within a corpus's results.


class Attachments:
    """Names attached files as the sources' files are named, and collects those outside the sources.

    Attributes:
        outside: The attached PDFs that are in no source, by their names, which are their absolute paths.
    """

    def __init__(self, files: dict[str, Path]) -> None:
        """Take the sources' files by name."""
        self._files = files
        self.outside: dict[str, Path] = {}

    @cached_property
    def _names(self) -> dict[str, str]:
        return {os.path.realpath(path): name for name, path in self._files.items()}

    def name(self, attachment: str, place: str) -> str | None:
        """Return the name of the file that the entry at `place` has attached, or None if it is not read.

        Outside the sources only PDFs are read, so that a library from someone else cannot bring any other
        private file into the index. A relative path starts from the folder of the entry's file.
        """
        if "\0" in attachment:
            return None
        entries_file = self._files.get(place) or self._files.get(place.rpartition(":")[0], Path())
        path = Path(os.path.realpath(entries_file.parent / attachment))
        if str(path) in self._names:
            return self._names[str(path)]
        if path.suffix.lower() != ".pdf":
            return None
        self.outside[path_as_text(path)] = path
        return path_as_text(path)

    def found_outside(self) -> dict[str, Path]:
        """Return those of the PDFs outside the sources that exist."""
        return {name: path for name, path in self.outside.items() if _is_file(path)}


def save_attachment_list(file: Path, paths: list[Path], state: str) -> None:
    """Record the attached files as they are now, with the `attachments_state` under which they were read."""
    record = {"paths": list(map(str, paths)), "files": _files_fingerprint(paths), "state": state}
    with atomic_write(file) as opened:
        opened.write(json.dumps(record).encode())


def attachments_state(file: Path) -> str:
    """Return a value that stays the same until a listed file appears, changes or disappears."""
    try:
        record = json.loads(file.read_bytes())
    except (OSError, ValueError):  # Nothing has been parsed yet.
        return ""
    files = _files_fingerprint(list(map(Path, record["paths"])))
    return record["state"] if files == record["files"] else fingerprint(record["state"], files)


def _files_fingerprint(paths: list[Path]) -> str:
    return file_fingerprint(path for path in paths if _is_file(path))


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # The name may be too long, or the folder closed to this user.
        return False
