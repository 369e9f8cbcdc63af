"""Fetch one paper's full text by the first route that has it, and check that it is a paper."""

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
from citelens.sources.web.cache import DAY, Downloads, keep, recall
from citelens.sources.web.client import BlockedError, Reply, body
from citelens.sources.web.errors import DoubtfulError, FailedError, UnavailableError

_CHALLENGE = re.compile(rb"(?i)<title>\s*(?:just a moment|attention required|access denied)")
_SIGNATURES = {
    "pdf": re.compile(rb"(?s)\A.{0,1024}?%PDF-"),
    "html": re.compile(rb"ltx_|ar5iv|No content available|fulltext-view|abstract-view"),
    "xml": re.compile(rb"<front[\s>]"),
}
TAIL_BYTES = 4096
_ENDS = {"pdf": b"%%EOF", "html": b"</html>", "xml": b"</article>"}


class Text(NamedTuple):
    file: Path
    source: str
    version: int | None


class Listed(NamedTuple):
    id: str
    metadata: dict[str, Any]  # a row of a folder's metadata table
    text: Callable[[], Text]


class Route(NamedTuple):
    service: str
    path: str
    format: str
    version: int | None
    crc32: str | None = None

    def text(self, downloads: Downloads, paper_id: str, group: str) -> Text:
        source = f"{self.service} {self.format}"
        return Text(
            downloads.folder / self.service / group / file_name(paper_id, self.format), source, self.version
        )


def file_name(paper_id: str, ending: str) -> str:
    return f"{quote(paper_id, safe='')}.{ending}"


def lose(error: Exception) -> Text:
    """The `text` of a paper that is listed but cannot be had."""
    raise error


def first_text(downloads: Downloads, paper_id: str, group: str, routes: list[Route]) -> Text:
    """A route that fails is not passed over, or chance would choose the paper's format."""
    texts = [route.text(downloads, paper_id, group) for route in routes]
    reasons, since = [], time.time() - downloads.settings.recheck_days * DAY
    for place, (route, text) in enumerate(zip(routes, texts, strict=True)):
        if _is_intact(text.file, route.format):
            return text
        client, note = downloads.client(route.service), text.file.with_name(f"{text.file.name}.unavailable")
        # Once a later route has served, the paper keeps that text.
        absent = recall(note, 0 if any(later.file.exists() for later in texts[place:]) else since)
        if not absent or absent.value["url"] != client.service.url + route.path:
            try:
                content = client.ask(route.path, partial(_check, route))
                if isinstance(content, str):
                    raise UnavailableError(content)
            except UnavailableError as error:
                absent = keep(note, {"url": client.service.url + route.path, "reason": str(error)})
            else:
                if not _ends(content, route.format):
                    keep(_size_note(text.file), len(content))
                with atomic_write(text.file) as file:
                    file.write(content)
                return text
        reasons.append(f"{text.source}: {absent.value['reason']}")
    raise UnavailableError("; ".join(reasons))


def _ends(content: bytes, form: str) -> bool:
    return _ENDS[form] in content[-TAIL_BYTES:]


def _size_note(file: Path) -> Path:
    """For a file that came without its format's end, again and again."""
    return file.with_name(f"{file.name}.size")


def _is_intact(path: Path, form: str) -> bool:
    """Whether the cache has the file, and nothing has cut it short since."""
    if not path.exists():
        return False
    size, noted = path.stat().st_size, recall(_size_note(path))
    with path.open("rb") as file:
        file.seek(max(0, size - TAIL_BYTES))
        return _ends(file.read(), form) or (noted is not None and noted.value == size)


def _check(route: Route, reply: Reply) -> bytes | str:
    """The paper, or the reason why the page holds none."""
    content = body(reply)
    if not _SIGNATURES[route.format].search(content):
        if _CHALLENGE.search(content):
            raise BlockedError("a challenge page in place of the paper")
        raise FailedError(f"the reply is no {route.format.upper()} paper")
    whole = _ends(content, route.format)
    if route.format != "pdf":
        try:
            (read_html if route.format == "html" else read_xml)(content.lstrip())
        except UnreadableError as error:
            reason = str(error).partition(";")[0]
            if whole:
                return reason
            raise DoubtfulError(reason, reason) from None
    if route.crc32 and int(route.crc32, 16) == zlib.crc32(content):
        return content
    if route.crc32 or not whole:
        raise DoubtfulError("the file may be cut short", content)
    return content
