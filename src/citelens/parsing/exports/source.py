"""What every reader of an export takes and yields: the file, and its entries."""

import io
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import unquote

from citelens.io.files import open_bytes
from citelens.parsing.encodings import find_encoding
from citelens.parsing.limits import MAX_EXPORT_BYTES, UnreadableError

Fields = dict[str, Any]  # These are the fields of a paper record, by name.


class Entry(NamedTuple):
    """One entry of an export. Its fields are read by a call, so that a damaged entry fails alone."""

    read: Callable[[], Fields]
    where: str = ""  # how a person finds it in the file, such as "line 57"


class ExportFile:
    """An export on disk, which may be compressed."""

    def __init__(self, path: Path) -> None:
        """Remember the path. Nothing is read yet."""
        self.path = path
        # Records that name attachments are not cached, since those files come and go by themselves.
        self.depends_on_other_files = False

    @cached_property
    def content(self) -> bytes:
        """Return the file's bytes."""
        with open_bytes(self.path) as file:
            content = file.read(MAX_EXPORT_BYTES + 1)
        if len(content) > MAX_EXPORT_BYTES:
            raise UnreadableError(f"larger than {MAX_EXPORT_BYTES >> 20} MB; export it in several parts")
        return content

    @cached_property
    def _encoding(self) -> str:
        encoding = find_encoding(self.content)
        if encoding is None:
            raise UnreadableError("not UTF-8 text; save it as that")
        return encoding

    def text(self) -> IO[str]:
        """Open the file as text, with every kind of line break turned into "\\n"."""
        return io.TextIOWrapper(io.BytesIO(self.content), self._encoding)

    def attachments(self, locations: Iterable[str]) -> list[str]:
        """Return the absolute paths of those of an entry's files that exist, with the PDFs first.

        A location is a "file:" URL, or a path that may be relative to the export's folder.
        """
        found = []
        for location in filter(None, map(str.strip, locations)):
            if location.startswith(("http:", "https:")):
                continue
            self.depends_on_other_files = True
            if location.startswith("file:"):
                location = unquote(re.sub(r"^file:(?://(?:localhost)?)?", "", location))
            path = self.path.absolute().parent / location.replace("\\", "/")
            with suppress(OSError):  # The text may be too long for a path.
                if path.is_file():
                    found.append(os.path.normpath(path))
        return sorted(dict.fromkeys(found), key=lambda path: not path.lower().endswith(".pdf"))


def damaged(reason: str, where: str = "") -> Entry:
    """Return an entry that cannot be read, for the given reason."""

    def fail() -> Fields:
        raise UnreadableError(reason)

    return Entry(fail, where)
