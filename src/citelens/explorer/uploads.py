"""Write uploaded files into a folder, under names that cannot lead out of it."""

from collections.abc import Sequence
from pathlib import Path

from citelens.errors import CitelensError
from citelens.io.escapes import printable

MAX_UPLOAD_BYTES = 50 * 2**20
MAX_NAME_BYTES = 200  # File systems allow 255.
MAX_DEPTH = 8

Upload = tuple[str, bytes]  # a file's path within what was dropped, and its content


def save_uploads(folder: Path, uploads: Sequence[Upload]) -> list[Path]:
    """Write the files and return their paths. They keep their names, by which LaTeX files find each other."""
    if not uploads:
        raise CitelensError("No file was sent. Send a multipart form with the field `file`.")
    paths = []
    for name, content in uploads:
        path = folder.joinpath(*_safe_parts(name))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        except OSError as error:
            raise CitelensError(
                f"{printable(name)} cannot be stored ({error.strerror}). Check its name and the free space."
            ) from None
        paths.append(path)
    return paths


def _safe_parts(name: str) -> list[str]:
    """Split a path into folders and a file name, none of which is "..", hidden or too long."""
    parts = printable(name).replace("\\", "/").split("/")
    shortened = (part.encode()[-MAX_NAME_BYTES:].decode(errors="ignore").lstrip(". ") for part in parts)
    return list(filter(None, shortened))[-MAX_DEPTH:] or ["paper"]
