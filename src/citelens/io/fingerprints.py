"""Short digests of data and of files, which tell whether something has changed since it was last used."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

FINGERPRINT_LENGTH = 32  # hexadecimal digits


def fingerprint(*parts: Any) -> str:
    """Return a digest of text, of arrays by their bytes, and of other plain data by its `repr`."""
    digest = hashlib.sha256()
    for part in parts:
        if hasattr(part, "tobytes") and not isinstance(part, str):
            content = part.tobytes()
        else:
            content = (part if isinstance(part, str) else repr(part)).encode(errors="surrogatepass")
        digest.update(len(content).to_bytes(8))
        digest.update(content)
    return digest.hexdigest()[:FINGERPRINT_LENGTH]


def file_fingerprint(paths: Iterable[Path | None]) -> str:
    """Return a digest of the files' paths, sizes and times. It changes when one is added or rewritten."""
    found = [(str(path), path.stat()) for path in paths if path and path.exists()]
    return fingerprint([(name, stat.st_size, stat.st_mtime_ns) for name, stat in found])
