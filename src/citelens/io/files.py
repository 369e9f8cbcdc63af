"""Open files that may be compressed, and name them."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
READ_ERRORS = (OSError, EOFError, lzma.LZMAError, zlib.error)


def open_bytes(path: Path) -> IO[bytes]:
    return _OPENERS.get(path.suffix.lower(), open)(path, "rb")


def uncompressed_name(path: Path) -> Path:
    """The file's name in lower case, without the ending of its compression."""
    name = Path(path.name.lower())
    return name.with_suffix("") if name.suffix in _OPENERS else name


def path_as_text(path: Path) -> str:
    """The path as text that can be stored, whatever bytes it is made of."""
    return path.as_posix().encode(errors="replace").decode()
