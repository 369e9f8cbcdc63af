"""Open files that may be compressed, and turn their paths into names that can be compared or stored."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# Reading a missing or damaged file raises one of these.
READ_ERRORS = (OSError, EOFError, lzma.LZMAError, zlib.error)


def open_bytes(path: Path) -> IO[bytes]:
    """Open a file for reading bytes, and decompress it if its name ends in .gz, .bz2 or .xz."""
    return _OPENERS.get(path.suffix.lower(), open)(path, "rb")


def uncompressed_name(path: Path) -> Path:
    """Return the file's name in lower case without a compression suffix, so "A.XML.gz" gives "a.xml"."""
    name = Path(path.name.lower())
    return name.with_suffix("") if name.suffix in _OPENERS else name


def path_as_text(path: Path) -> str:
    """Return the path as text that can be stored as UTF-8, with "?" for any bytes that are not valid."""
    return path.as_posix().encode(errors="replace").decode()
