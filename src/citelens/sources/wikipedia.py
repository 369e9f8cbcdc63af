"""Download English Wikipedia as plain text, one article to a line, for training word vectors.

Wikipedia's monthly export is a series of compressed XML files, called shards. They are read through HTTP
range requests, so that only as much is downloaded as the wanted number of words needs.
"""

import bz2
import io
import math
import re
import shutil
from collections.abc import Iterator
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from gensim.corpora.wikicorpus import extract_pages, filter_wiki

from citelens.config.crawl import Crawl
from citelens.errors import CitelensError
from citelens.io.atomic import atomic_write
from citelens.io.progress import track
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.web.cache import Downloads, copy_body, open_downloads, read_entry, write_entry
from citelens.sources.web.client import Reply, read_body
from citelens.sources.web.errors import FailedError, UnavailableError
from citelens.text.months import format_month, this_month

BLOCK_BYTES = 32 * 2**20  # Each range request asks for this much.
MONTHS_BACK = 4  # The newest export may be unfinished, and old ones are deleted.
MILLION = 10**6


def fetch_wikipedia(words: int, settings: Crawl, cache: Path, out: Path) -> CrawlReport:
    """Write the first `words` words of Wikipedia's articles to the file `out`."""
    report = CrawlReport("Wikipedia")
    written = 0
    progress = track(count(), "million words", math.ceil(words / MILLION))
    with (
        report.explain_stop(),
        open_downloads(cache, "wikipedia", settings) as downloads,
        out.open("w", encoding="utf-8") as file,
    ):
        date, shards = _choose_export(downloads)
        articles = chain.from_iterable(_articles(downloads, date, shard, report) for shard in shards)
        for article in articles:
            line = article[: words - written]
            print(" ".join(line), file=file)
            if not written or (written + len(line)) // MILLION > written // MILLION:
                next(progress)
            written += len(line)
            if written == words:
                break
    report.notes.append(f"{written:,} words of the export of {date}.")
    return report


def _choose_export(downloads: Downloads) -> tuple[str, list[str]]:
    """Return the date and the shards of the export that the cache began with, or else of the newest one."""

    def read(reply: Reply) -> list[str]:
        # Each match is a shard's file name and the id of its first page.
        shards = re.findall(
            r"[\s*/](\w+-[\d-]+-p(\d+)[pr\d]+\.xml\.bz2)\s*$", read_body(reply).decode(), re.MULTILINE
        )
        if not shards:
            raise FailedError("the list of checksums names no shard")
        return [name for name, _ in sorted(shards, key=lambda shard: (int(shard[1]), shard[0]))]

    if entry := read_entry(downloads.folder / "export.json"):
        return entry.value
    for back in range(MONTHS_BACK):
        date = f"{format_month(this_month() - back)}-01"
        try:
            shards = downloads.client("wikipedia").request(f"/{date}/xml/bzip2/SHA256SUMS", read)
        except UnavailableError:
            continue
        return write_entry(downloads.folder / "export.json", (date, shards)).value
    raise FailedError(f"none of the last {MONTHS_BACK} months has a finished export")


def _articles(downloads: Downloads, date: str, shard: str, report: CrawlReport) -> Iterator[list[str]]:
    """Yield the words of each article in a shard, without markup. Redirects are left out."""
    report.listed += 1
    report.fetched += 1
    try:
        with _RemoteShard(downloads, date, shard) as packed, bz2.open(packed) as xml:
            for _, text, _ in extract_pages(xml, filter_namespaces=("0",)):
                if not text.lstrip().lower().startswith("#redirect"):
                    yield filter_wiki(text).split()
    except UnavailableError:
        raise CitelensError(
            f"The export of {date} is gone. Delete {downloads.folder} and run again."
        ) from None
    except (EOFError, SyntaxError, OSError) as error:
        if getattr(error, "errno", None):  # The error is the disk's, so the data may be intact.
            raise
        shutil.rmtree(downloads.folder / shard)
        raise FailedError(f"{shard} came damaged ({error})") from None


class _RemoteShard(io.RawIOBase):
    """A read-only file whose content is downloaded in blocks, each of which is cached."""

    def __init__(self, downloads: Downloads, date: str, name: str) -> None:
        self._downloads = downloads
        self._name = name
        self._path = f"/{date}/xml/bzip2/{name}"
        self._offset = 0  # The next block starts at this byte.
        self._block: io.BufferedIOBase = io.BytesIO()
        self._at_last_block = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        """Fill the buffer from the current block or the next, and return the number of bytes read."""
        size = self._block.readinto(buffer)
        while not size and not self._at_last_block:
            self._open_next_block()
            size = self._block.readinto(buffer)
        return size

    def _open_next_block(self) -> None:
        file = self._downloads.folder / self._name / str(self._offset)
        if not file.exists():
            headers = {"Range": f"bytes={self._offset}-{self._offset + BLOCK_BYTES - 1}"}
            store = partial(self._store_block, file)
            client = self._downloads.client("wikipedia")
            client.request(self._path, store, headers=headers, accept_statuses=[206, 416])
        self._block.close()
        self._block = file.open("rb")
        # The last block is shorter, or it is the whole file if the server ignores ranges.
        self._at_last_block = file.stat().st_size != BLOCK_BYTES
        self._offset += BLOCK_BYTES

    def close(self) -> None:
        self._block.close()
        super().close()

    def _store_block(self, path: Path, reply: Reply) -> None:
        """Cache the reply as a block. Status 416 means that the file has ended, so the block is empty."""
        if reply.status_code == 200 and (self._offset or "html" in reply.headers.get("Content-Type", "")):
            raise FailedError("the reply is not the range that was asked for")
        with atomic_write(path) as file:
            if reply.status_code != 416:
                copy_body(reply, file)
