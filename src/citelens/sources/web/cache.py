"""Cache downloads on disk, so that a crawl resumes where it stopped and fetches nothing twice.

A file is either whole or absent, so a killed crawl loses one request at most. Each entry has the Unix time of
its download, and a `since` argument is the time before which entries count as stale. A month is the integer
`12 * year + month - 1`.
"""

import fcntl
import hashlib
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, NamedTuple

from citelens.config.crawl import Crawl
from citelens.io.atomic import atomic_write
from citelens.sources.web.client import CHUNK_BYTES, Client, Reply
from citelens.text.months import this_month

DAY_SECONDS = 86_400


class CacheEntry(NamedTuple):
    """A cached JSON value, with the Unix time `at` which it came. The field names are the keys on disk."""

    at: float
    value: Any


def copy_body(reply: Reply, file: IO[bytes]) -> None:
    """Stream the reply's body into the file."""
    file.writelines(reply.iter_content(CHUNK_BYTES))
    file.flush()


def write_entry(path: Path, value: Any) -> CacheEntry:
    """Store the value as JSON with the current time, and return the entry."""
    entry = CacheEntry(time.time(), value)
    with atomic_write(path) as file:
        file.write(json.dumps(entry._asdict()).encode())
    return entry


def read_entry(path: Path, since: float = 0) -> CacheEntry | None:
    """Return the stored entry, or None if it is absent, damaged or older than `since`."""
    try:
        entry = CacheEntry(**json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
    return entry if entry.at >= since else None


def month_start_time(month: int) -> float:
    """Return the Unix time at which the month begins in UTC."""
    return datetime(month // 12, month % 12 + 1, 1, tzinfo=UTC).timestamp()


def listing_valid_since(month: int) -> float:
    """Return the time from which a cached listing of the month's papers is up to date.

    That is a week after the month's end, when the listing is final, or the start of today if that is earlier.
    """
    final = month_start_time(min(month, this_month()) + 1) + 7 * DAY_SECONDS
    today = time.time() // DAY_SECONDS * DAY_SECONDS
    return min(final, today)


class Downloads:
    """One source's folder in the download cache, with an HTTP client for each service that it uses."""

    def __init__(self, folder: Path, settings: Crawl, connection: int = 0) -> None:
        self.folder, self.settings = folder, settings
        self._connection = connection
        self._clients: dict[str, Client] = {}

    def client(self, service: str) -> Client:
        """Return the client for the named service, which is created on first use."""
        if service not in self._clients:
            self._clients[service] = Client(service, self.settings, self._connection)
        return self._clients[service]

    def page(
        self, service: str, path: str, read: Callable[[Reply], Any], params: dict[str, Any], since: float
    ) -> CacheEntry:
        """Return a page of a listing as `read` parsed it, from the cache unless older than `since`."""
        client = self.client(service)
        name = hashlib.sha256(json.dumps([client.service.url, path, params]).encode()).hexdigest()[:32]
        file = self.folder / "pages" / f"{name}.json"
        return read_entry(file, since) or write_entry(file, client.request(path, read, params))


@contextmanager
def open_downloads(cache: Path, source: str, settings: Crawl) -> Iterator[Downloads]:
    """Lock one source's folder of the cache, and yield it.

    Jobs of one source take turns. They share its rate limit anyway, and so never fetch anything twice.
    """
    (cache / source).mkdir(parents=True, exist_ok=True)
    with (cache / source / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield Downloads(cache / source, settings)


class BatchCache(dict[str, CacheEntry]):
    """A persistent dict of answers that are downloaded in batches, with one file for each batch.

    An answer is found again by its id, however the next run divides the ids into batches.
    """

    def __init__(self, folder: Path, since: float = 0) -> None:
        self._folder = folder
        for file in sorted(folder.glob("[0-9]*.json")):
            if batch := read_entry(file, since):
                self._index(batch)

    def add(self, answers: dict[str, Any]) -> None:
        """Store one batch of answers by id. They replace any earlier ones."""
        if answers:
            self._index(write_entry(self._folder / f"{time.time_ns()}.json", answers))

    def _index(self, batch: CacheEntry) -> None:
        self.update((name, CacheEntry(batch.at, value)) for name, value in batch.value.items())
