"""Read members of zip archives in memory and within a limit. Nothing is ever unpacked to disk."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from citelens.parsing.limits import UnreadableError, check_size


@contextmanager
def open_zip(file: IO[bytes]) -> Iterator[zipfile.ZipFile]:
    """Open an archive. Damage that is found while it is open raises an UnreadableError."""
    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError) as error:
        raise UnreadableError(f"the archive cannot be opened ({error}); download it again") from None


def read_member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes | None:
    """Return a member's bytes, or None if there is no such member. It may have at most `limit` bytes."""
    try:
        member = archive.getinfo(name)
    except KeyError:
        return None
    check_size(member.file_size, limit)
    # zipfile can stop at the stated size only with these methods, which are the ones in common use.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError("the archive uses an unusual kind of compression; unpack it")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)
