"""What every reader of an export takes and yields: the file, and its entries."""

import io
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple

from citelens.io.files import open_bytes
from citelens.parsing.limits import MAX_EXPORT_BYTES, UnreadableError

Fields = dict[str, Any]  # These are the fields of a paper record, by name.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # Databases, Excel and reference managers write these.


class Entry(NamedTuple):
    """One entry of an export. Its fields are read by a call, so that a damaged entry fails alone."""

    read: Callable[[], Fields]
    where: str = ""  # how a person finds it in the file, such as "line 57"


class ExportFile:
    """An export on disk, which may be compressed."""

    def __init__(self, path: Path) -> None:
        """Remember the path. Nothing is read yet."""
        self.path = path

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
        from charset_normalizer import from_bytes

        match = from_bytes(self.content, cp_isolation=_ENCODINGS, threshold=1.0).best()
        if match is None:
            raise UnreadableError("not UTF-8 text; save it as that")
        return "utf-8-sig" if match.encoding == "utf_8" else match.encoding

    def text(self) -> IO[str]:
        """Open the file as text, with every kind of line break turned into "\\n"."""
        return io.TextIOWrapper(io.BytesIO(self.content), self._encoding)


def damaged(reason: str, where: str = "") -> Entry:
    """Return an entry that cannot be read, for the given reason."""

    def fail() -> Fields:
        raise UnreadableError(reason)

    return Entry(fail, where)
