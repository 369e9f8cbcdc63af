"""Write a file so that it is either whole or absent, whenever the writer is killed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import IO


@contextmanager
def atomic_write(path: Path, shared: bool = False) -> Iterator[IO[bytes]]:
    """Yield a hidden temporary file, which replaces `path` if the block ends without an error.

    Set `shared` if two jobs may write the same path at once, so that each gets a different temporary file.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    unique_suffix = token_hex(4) if shared else ""
    partial = path.with_name(f".{path.name}{unique_suffix}.part")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
