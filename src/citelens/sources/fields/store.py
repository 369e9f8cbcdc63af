"""Store what the services have said of a field's papers, in one SQLite file of the download cache.

An answer has a kind, such as "papers", and a name, such as a paper's id. A later answer replaces an earlier
one, so the file does not grow with each update. Each batch is committed at once, so a kill loses one request.
"""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from citelens.errors import CitelensError
from citelens.sources.web.cache import CacheEntry

Record = dict[str, Any]  # It holds some fields of a paper record.
PAPERS = "papers"  # This kind holds the fields that the listing gave.


class FieldStore:
    """The latest answers about one field, each a JSON value with the Unix time at which it came."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute(
            "CREATE TABLE IF NOT EXISTS answers (kind TEXT, name TEXT, at REAL, value BLOB, "
            "PRIMARY KEY (kind, name))"
        )

    def put(self, kind: str, answers: Mapping[str, Any]) -> None:
        """Store a batch of answers by name."""
        now = time.time()
        rows = [
            (kind, name, now, zlib.compress(json.dumps(value).encode())) for name, value in answers.items()
        ]
        with self._database:
            self._database.executemany("REPLACE INTO answers VALUES (?, ?, ?, ?)", rows)

    def get(self, kind: str, name: str) -> CacheEntry | None:
        """Return one answer, or None if there is none."""
        query = "SELECT at, value FROM answers WHERE kind = ? AND name = ?"
        row = self._database.execute(query, (kind, name)).fetchone()
        return CacheEntry(row[0], json.loads(zlib.decompress(row[1]))) if row else None

    def value(self, kind: str, name: str) -> Record:
        """Return one answer's value, which is empty if there is none."""
        entry = self.get(kind, name)
        return entry.value if entry else {}

    def times(self, kind: str) -> dict[str, float]:
        """Return when each answer of this kind came, by name."""
        return dict(self._database.execute("SELECT name, at FROM answers WHERE kind = ?", (kind,)))


@contextmanager
def open_store(folder: Path) -> Iterator[FieldStore]:
    """Yield the store in a field's folder of the download cache, which the caller must have locked."""
    file = folder / "answers.sqlite"
    try:
        with closing(sqlite3.connect(file)) as database:
            yield FieldStore(database)
    except sqlite3.DatabaseError as error:
        raise CitelensError(
            f"{file.resolve()} cannot be used ({error}). If the disk is full, free some space. If it is "
            "damaged, delete it, and the field is downloaded again."
        ) from None
