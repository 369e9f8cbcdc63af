"""What has been downloaded. A file is either whole or absent, so a killed crawl loses one request at most."""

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

DAY = 86_400


class Dated(NamedTuple):
    at: float  # when the service said so
    value: Any


def copy_body(reply: Reply, file: IO[bytes]) -> None:
    file.writelines(reply.iter_content(CHUNK_BYTES))
    file.flush()


def keep(path: Path, value: Any) -> Dated:
    kept = Dated(time.time(), value)
    with atomic_write(path) as file:
        file.write(json.dumps(kept._asdict()).encode())
    return kept


def recall(path: Path, since: float = 0) -> Dated | None:
    """Nothing, if the entry is absent, damaged or older than `since`."""
    try:
        kept = Dated(**json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
    return kept if kept.at >= since else None


def start_of(month: int) -> float:
    return datetime(month // 12, month % 12 + 1, 1, tzinfo=UTC).timestamp()


def settled(month: int) -> float:
    """From when on a listing of the month is good: a week after the month's end, or else today."""
    return min(start_of(min(month, this_month()) + 1) + 7 * DAY, time.time() // DAY * DAY)


class Downloads:
    """One source's part of the cache, and its clients."""

    def __init__(self, folder: Path, settings: Crawl) -> None:
        self.folder, self.settings = folder, settings
        self._clients: dict[str, Client] = {}

    def client(self, service: str) -> Client:
        if service not in self._clients:
            self._clients[service] = Client(service, self.settings)
        return self._clients[service]

    def page(
        self, service: str, path: str, read: Callable[[Reply], Any], params: dict[str, Any], since: float
    ) -> Dated:
        """One page of a listing, as `read` reduced it."""
        client = self.client(service)
        name = hashlib.sha256(json.dumps([client.service.url, path, params]).encode()).hexdigest()[:32]
        file = self.folder / "pages" / f"{name}.json"
        return recall(file, since) or keep(file, client.ask(path, read, params))


@contextmanager
def open_downloads(cache: Path, source: str, settings: Crawl) -> Iterator[Downloads]:
    """Jobs of one source take turns. They share its rate limit anyway, and so never fetch a thing twice."""
    (cache / source).mkdir(parents=True, exist_ok=True)
    with (cache / source / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield Downloads(cache / source, settings)


class Ledger(dict[str, Dated]):
    """Answers that come in batches, found again by id however the next run makes its batches."""

    def __init__(self, folder: Path, since: float = 0) -> None:
        self._folder = folder
        for file in sorted(folder.glob("[0-9]*.json")):
            if batch := recall(file, since):
                self._take(batch)

    def add(self, answers: dict[str, Any]) -> None:
        if answers:
            self._take(keep(self._folder / f"{time.time_ns()}.json", answers))

    def _take(self, batch: Dated) -> None:
        self.update((name, Dated(batch.at, value)) for name, value in batch.value.items())
