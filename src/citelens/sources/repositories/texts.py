"""Download one paper's full text into the cache, and check that it is a complete paper.

A paper may be offered in several ways, such as HTML and PDF. Each is a "route", and they are tried in order.
That a route lacks the paper is cached too, in a file that ends in ".unavailable".
"""

import re
import time
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from citelens.io.atomic import atomic_write
from citelens.parsing.limits import UnreadableError
from citelens.parsing.markup.documents import read_html, read_xml
from citelens.sources.web.cache import DAY_SECONDS, Downloads, read_entry, write_entry
from citelens.sources.web.client import BlockedError, Client, Reply, read_body
from citelens.sources.web.errors import FailedError, SuspectReplyError, UnavailableError

_BOT_CHALLENGE = re.compile(rb"(?i)<title>\s*(?:just a moment|attention required|access denied)")
SIGNATURES = {
    "pdf": re.compile(rb"(?s)\A.{0,1024}?%PDF-"),
    "html": re.compile(rb"ltx_|ar5iv|No content available|fulltext-view|abstract-view"),
    "xml": re.compile(rb"<front[\s>]"),
}
TAIL_BYTES = 4096  # A complete file has its format's end marker within this many last bytes.
_END_MARKERS = {"pdf": b"%%EOF", "html": b"</html>", "xml": b"</article>"}


class FullText(NamedTuple):
    """A paper's file in the cache, with its origin (such as "arxiv pdf") and its version, if known."""

    file: Path
    source: str
    version: int | None

    def parsed_fields(self) -> dict[str, Any]:
        """Return the fields of the paper record that this HTML or XML file gives."""
        try:
            return _parse_markup(self.file.read_bytes(), self.file.suffix[1:])
        except UnreadableError:
            return {}


class ListedPaper(NamedTuple):
    """A paper that a repository lists. Calling `text` downloads it, or raises the reason why it cannot."""

    id: str
    metadata: dict[str, Any]  # This becomes a row of the crawled folder's metadata table.
    text: Callable[[], FullText]
    fallback: dict[str, Any] | None = None  # These fields join the row only where the text lacks them.


class Route(NamedTuple):
    """One place from which a paper may be downloaded. `crc32` is the file's checksum in hex, if known."""

    service: str
    path: str
    format: str
    version: int | None
    crc32: str | None = None

    def text(self, downloads: Downloads, paper_id: str, group: str) -> FullText:
        """Return where this route's text is cached, in the subfolder `group`. The file may not exist yet."""
        file = downloads.folder / self.service / group / file_name(paper_id, self.format)
        return FullText(file, f"{self.service} {self.format}", self.version)


def file_name(paper_id: str, ending: str) -> str:
    """Return a file name for the paper, with slashes and other special characters percent-encoded."""
    return f"{quote(paper_id, safe='')}.{ending}"


def raise_error(error: Exception) -> FullText:
    """Raise the error. This serves as the `text` of a paper that is listed but cannot be downloaded."""
    raise error


def fetch_text(downloads: Downloads, paper_id: str, group: str, routes: list[Route]) -> FullText:
    """Return the paper's text from the first route that has it, downloading it unless it is cached.

    Only a route that lacks the paper is skipped. If a download fails, the error is raised, or else chance
    would choose the paper's format. `group` is the cache's subfolder, such as the paper's month.
    """
    texts = [route.text(downloads, paper_id, group) for route in routes]
    reasons = []
    recheck_before = time.time() - downloads.settings.recheck_days * DAY_SECONDS
    for position, (route, text) in enumerate(zip(routes, texts, strict=True)):
        if _is_intact(text.file, route.format):
            return text
        client = downloads.client(route.service)
        url = client.service.url + route.path
        marker = text.file.with_name(f"{text.file.name}.unavailable")
        # Once a later route has served, the paper keeps that text, so this route is never rechecked.
        was_served = any(later.file.exists() for later in texts[position:])
        unavailable = read_entry(marker, since=0 if was_served else recheck_before)
        if not unavailable or unavailable.value["url"] != url:
            try:
                _download(client, route, text.file)
            except UnavailableError as error:
                unavailable = write_entry(marker, {"url": url, "reason": str(error)})
            else:
                return text
        reasons.append(f"{text.source}: {unavailable.value['reason']}")
    raise UnavailableError("; ".join(reasons))


def _download(client: Client, route: Route, path: Path) -> None:
    """Store the route's paper at the path, or raise `UnavailableError` if the route has none."""
    content = client.request(route.path, partial(_read_paper, route))
    if isinstance(content, str):
        raise UnavailableError(content)
    if not _has_end_marker(content, route.format):
        write_entry(_size_file(path), len(content))
    with atomic_write(path) as file:
        file.write(content)


def _has_end_marker(content: bytes, file_format: str) -> bool:
    return _END_MARKERS[file_format] in content[-TAIL_BYTES:]


def _size_file(file: Path) -> Path:
    """Return the file that holds the size of a download that repeatedly came without an end marker."""
    return file.with_name(f"{file.name}.size")


def _is_intact(path: Path, file_format: str) -> bool:
    """Return whether the cache has the file, and nothing has truncated it since."""
    if not path.exists():
        return False
    size = path.stat().st_size
    accepted_size = read_entry(_size_file(path))
    with path.open("rb") as file:
        file.seek(max(0, size - TAIL_BYTES))
        return _has_end_marker(file.read(), file_format) or (
            accepted_size is not None and accepted_size.value == size
        )


def _parse_markup(content: bytes, file_format: str) -> dict[str, Any]:
    return (read_html if file_format == "html" else read_xml)(content.lstrip())


def _read_paper(route: Route, reply: Reply) -> bytes | str:
    """Return the paper's bytes, or as a string the reason why the page holds no paper."""
    content = read_body(reply)
    if not SIGNATURES[route.format].search(content):
        if _BOT_CHALLENGE.search(content):
            raise BlockedError("a challenge page in place of the paper")
        raise FailedError(f"the reply is no {route.format.upper()} paper")
    is_complete = _has_end_marker(content, route.format)
    if route.format != "pdf":
        try:
            _parse_markup(content, route.format)
        except UnreadableError as error:
            reason = str(error).partition(";")[0]
            if is_complete:
                return reason
            raise SuspectReplyError(reason, reason) from None
    if route.crc32 and int(route.crc32, 16) == zlib.crc32(content):
        return content
    if route.crc32 or not is_complete:
        raise SuspectReplyError("the file may be cut short", content)
    return content
