"""English Wikipedia as plain text, an article to a line. Only what the cap needs is downloaded."""

import bz2
import io
import re
import shutil
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from gensim.corpora.wikicorpus import extract_pages, filter_wiki

from citelens.config.crawl import Crawl
from citelens.errors import CitelensError
from citelens.io.atomic import atomic_write
from citelens.io.progress import track
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.web.cache import Downloads, copy_body, keep, open_downloads, recall
from citelens.sources.web.client import Reply, body
from citelens.sources.web.errors import FailedError, UnavailableError
from citelens.text.months import format_month, this_month

BLOCK_BYTES = 32 * 2**20
MONTHS_BACK = 4  # the newest export may be unfinished, and old ones are deleted
MILLION = 10**6


def fetch_wikipedia(words: int, settings: Crawl, cache: Path, out: Path) -> CrawlReport:
    tally, written = CrawlReport("Wikipedia"), 0
    millions = track(count(), "million words", -(-words // MILLION))
    with (
        tally.reporting(),
        open_downloads(cache, "wikipedia", settings) as downloads,
        out.open("w", encoding="utf-8") as file,
    ):
        date, shards = _export(downloads)
        for line in (line for shard in shards for line in _lines(downloads, date, shard, tally)):
            line = line[: words - written]
            print(" ".join(line), file=file)
            if not written or (written + len(line)) // MILLION > written // MILLION:
                next(millions)
            written += len(line)
            if written == words:
                break
    tally.notes.append(f"{written:,} words of the export of {date}.")
    return tally


def _export(downloads: Downloads) -> tuple[str, list[str]]:
    """The export that the cache began with, or else the newest finished one."""

    def read(reply: Reply) -> list[str]:
        shards = re.findall(
            r"[\s*/](\w+-[\d-]+-p(\d+)[pr\d]+\.xml\.bz2)\s*$", body(reply).decode(), re.MULTILINE
        )
        if not shards:
            raise FailedError("the list of checksums names no shard")
        return [name for name, _ in sorted(shards, key=lambda shard: (int(shard[1]), shard[0]))]

    if kept := recall(downloads.folder / "export.json"):
        return kept.value
    for back in range(MONTHS_BACK):
        date = f"{format_month(this_month() - back)}-01"
        try:
            shards = downloads.client("wikipedia").ask(f"/{date}/xml/bzip2/SHA256SUMS", read)
        except UnavailableError:
            continue
        return keep(downloads.folder / "export.json", (date, shards)).value
    raise FailedError(f"none of the last {MONTHS_BACK} months has a finished export")


def _lines(downloads: Downloads, date: str, shard: str, tally: CrawlReport) -> Iterator[list[str]]:
    tally.listed += 1
    tally.fetched += 1
    try:
        with _Shard(downloads, date, shard) as packed, bz2.open(packed) as xml:
            for _, text, _ in extract_pages(xml, filter_namespaces=("0",)):
                if not text.lstrip().lower().startswith("#redirect"):
                    yield filter_wiki(text).split()
    except UnavailableError:
        raise CitelensError(
            f"The export of {date} is gone. Delete {downloads.folder} and run again."
        ) from None
    except (EOFError, SyntaxError, OSError) as error:
        if getattr(error, "errno", None):  # the disk's fault, not the data's
            raise
        shutil.rmtree(downloads.folder / shard)
        raise FailedError(f"{shard} came damaged ({error})") from None


class _Shard(io.RawIOBase):
    """A remote file, read through blocks that are each downloaded once."""

    def __init__(self, downloads: Downloads, date: str, name: str) -> None:
        self._downloads, self._name, self._path = downloads, name, f"/{date}/xml/bzip2/{name}"
        self._offset, self._block, self._last = 0, io.BytesIO(), False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (size := self._block.readinto(buffer)) and not self._last:
            file = self._downloads.folder / self._name / str(self._offset)
            if not file.exists():
                wanted = {"Range": f"bytes={self._offset}-{self._offset + BLOCK_BYTES - 1}"}
                store = partial(self._store, file)
                self._downloads.client("wikipedia").ask(self._path, store, headers=wanted, own=[206, 416])
            self._block.close()
            self._block = file.open("rb")  # type: ignore[assignment]
            self._last = (
                file.stat().st_size != BLOCK_BYTES
            )  # shorter, or the whole file where ranges are ignored
            self._offset += BLOCK_BYTES
        return size

    def close(self) -> None:
        self._block.close()
        super().close()

    def _store(self, path: Path, reply: Reply) -> None:
        if reply.status_code == 200 and (self._offset or "html" in reply.headers.get("Content-Type", "")):
            raise FailedError("the reply is not the range that was asked for")
        with atomic_write(path) as file:
            if reply.status_code != 416:
                copy_body(reply, file)
