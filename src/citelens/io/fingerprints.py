"""Short digests that change when data or code does, so that only what changed is made again."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

FINGERPRINT_LENGTH = 32
_SOURCE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^ *from (citelens[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
# These shape no result, or only through settings, which are watched by their values.
_UNWATCHED = {"config", "workflow", "errors", "progress", "stamps", "kept", "atomic"}


def fingerprint(*parts: Any) -> str:
    """Of arrays, text, and plain data."""
    digest = hashlib.sha256()
    for part in parts:
        text = part if isinstance(part, str) else None if hasattr(part, "tobytes") else repr(part)
        content = part.tobytes() if text is None else text.encode(errors="surrogatepass")
        digest.update(len(content).to_bytes(8))
        digest.update(content)
    return digest.hexdigest()[:FINGERPRINT_LENGTH]


@cache
def code_stamp(start: Path | str) -> str:
    """Of a script or a named module, and of all that it imports from citelens, directly or not."""
    found, waiting = {}, [start] if isinstance(start, Path) else [*_files(start, "")]
    while waiting:
        if (file := waiting.pop()) not in found:
            found[file], imported = _read(file)
            waiting += imported
    return fingerprint(*sorted(found.values()))


@cache
def _read(file: Path) -> tuple[str, list[Path]]:
    """A module's template counts as its code."""
    code, template = file.read_text("utf-8"), file.with_suffix(".html")
    imported = [own for module, names in _IMPORT.findall(code) for own in _files(module, names)]
    return fingerprint(code, template.exists() and template.read_text("utf-8")), imported


def _files(module: str, names: str) -> Iterator[Path]:
    for name in ("", *re.findall(r"\w+", names)):
        file = _SOURCE.joinpath(*module.split("."), name).with_suffix(".py")
        if file.is_file() and Path(file.relative_to(_SOURCE).parts[1]).stem not in _UNWATCHED:
            yield file


def file_fingerprint(paths: Iterable[Path | None]) -> str:
    """Changes when one of the files is added, removed or rewritten."""
    found = [(str(path), path.stat()) for path in paths if path and path.exists()]
    return fingerprint([(name, stat.st_size, stat.st_mtime_ns) for name, stat in found])
