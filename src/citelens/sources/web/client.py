"""Ask one service, politely, until it gives an answer that can be believed."""

import os
import re
from collections.abc import Callable, Collection
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

import requests
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from citelens.config.crawl import CONTACT_VARIABLE, Crawl
from citelens.errors import CitelensError
from citelens.io.progress import log
from citelens.parsing.limits import MAX_FILE_BYTES
from citelens.sources.web.errors import DoubtfulError, FailedError, StoppedError, UnavailableError
from citelens.sources.web.pace import Turn, take_turn

T = TypeVar("T")
Reply = requests.Response
BELIEVED_AFTER = 4  # equal doubtful replies
MAX_REDIRECTS = 5
CHUNK_BYTES = 2**16
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, SyntaxError)


class _ThrottledError(FailedError):
    pass


class BlockedError(Exception):
    """Raised by a reader that finds a block page behind status 200."""


def body(reply: Reply) -> bytes:
    content = bytearray()
    for chunk in reply.iter_content(CHUNK_BYTES):
        content += chunk
        if len(content) > MAX_FILE_BYTES:
            raise UnavailableError(f"larger than {MAX_FILE_BYTES >> 20} MB")
    return bytes(content)


class Client:
    def __init__(self, name: str, settings: Crawl) -> None:
        self.name, self.service, self._settings = name, settings.service(name), settings
        self._key = os.environ.get(self.service.key_variable or "", "").strip()
        self._session = requests.Session()

    def ask(
        self,
        path: str,
        read: Callable[[Reply], T],
        params: dict[str, Any] | None = None,
        json: Any = None,
        headers: dict[str, str] | None = None,
        own: Collection[int] = (),
    ) -> T:
        """Return what `read` makes of a reply whose status is 200 or one of its `own`.

        Retries are made here and not by urllib3, because each must wait its turn at the host.
        """
        request = {"method": "GET" if json is None else "POST", "json": json, "params": params}
        request |= {"stream": True, "allow_redirects": False, "timeout": self._settings.timeout}
        request["headers"] = {"User-Agent": self._user_agent(), "Accept": "*/*"} | (headers or {})
        doubted = []
        for attempt in range(self._settings.attempts):
            try:
                return self._follow(self.service.url + path, request, read, own, attempt)
            except DoubtfulError as doubt:
                doubted.append(doubt.value)
                if doubted.count(doubt.value) >= min(BELIEVED_AFTER, self._settings.attempts):
                    return doubt.value
                fault: FailedError = doubt
            except FailedError as error:
                fault = error
            log.debug("%s%s, attempt %d: %s", self.name, path, attempt + 1, self._hide(fault))
        if isinstance(fault, _ThrottledError):
            key = (
                f", or set {self.service.key_variable}" if self.service.key_variable and not self._key else ""
            )
            raise StoppedError(
                f"{self.service.title} keeps throttling or has blocked this client ({self._hide(fault)}). "
                f"Run again later with a longer crawl.intervals.{self.name}{key}."
            )
        raise FailedError(f"{self.service.title}: {self._hide(fault)}")

    def _user_agent(self) -> str:
        contact = (self._settings.contact or os.environ.get(CONTACT_VARIABLE, "")).strip()
        if not re.fullmatch(r"[ -~]*(@|://)[ -~]+", contact):
            raise CitelensError(
                "The services ask who is crawling. Give your email address or web page, in ASCII, as "
                f"{CONTACT_VARIABLE} in the environment or as crawl.contact in the config."
            )
        if not re.fullmatch(r"[!-~]*", self._key):
            raise CitelensError(
                f"{self.service.key_variable} holds characters that no key has. Set it again."
            )
        return f"citelens/{version('citelens')} (research crawler; {contact})"

    def _follow(
        self,
        url: str,
        request: dict[str, Any],
        read: Callable[[Reply], T],
        own: Collection[int],
        attempt: int,
    ) -> T:
        for _ in range(MAX_REDIRECTS):
            at_home = urlsplit(url)[:2] == urlsplit(self.service.url)[:2]
            name, prefix = self.service.key_header
            keyed = (
                {"headers": request["headers"] | {name: prefix + self._key}} if self._key and at_home else {}
            )
            with take_turn(url, self.service.interval) as turn:
                usual, turn.pause = turn.pause, max(turn.pause, self._settings.backoff * 2**attempt)
                try:
                    with self._session.request(url=url, **request | keyed) as reply:
                        if not reply.is_redirect:
                            if reply.status_code != 200 and reply.status_code not in own:
                                raise self._refusal(reply, turn)
                            answer = read(reply)
                            turn.pause = usual
                            return answer
                except BlockedError as block:
                    turn.pause, turn.blocked = self._settings.block_hold, True
                    raise StoppedError(
                        f"{self.service.title} has blocked this client ({self._hide(block)}). "
                        "citelens does not evade a block. Ask the operator for access, or use a bulk "
                        "route (docs/crawling.md)."
                    ) from None
                except (UnavailableError, StoppedError):
                    turn.pause = usual
                    raise
                except requests.RequestException as error:
                    raise FailedError(
                        f"no whole reply from {urlsplit(url).netloc} ({type(error).__name__})"
                    ) from None
                except _MISSHAPEN as error:
                    raise FailedError(f"a reply of another shape than expected ({error!r:.120})") from None
                turn.pause = usual
            url = urljoin(url, reply.headers["Location"])
            if urlsplit(url).path.startswith("/abs/"):
                raise UnavailableError("redirected to the abstract page")
            request = request | {"params": None if urlsplit(url).query else request["params"]}
        raise FailedError("too many redirects")

    def _refusal(self, reply: Reply, turn: Turn) -> Exception:
        status, title, variable = reply.status_code, self.service.title, self.service.key_variable
        text = self._hide(next(reply.iter_content(CHUNK_BYTES), b"").decode(errors="replace"))
        said = " ".join(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", text).split())
        cause = f"HTTP {status} {said[:160]}".strip()
        if status in (401, 403):
            refused = StoppedError(f"{title} refuses the key in {variable} ({cause}). Mend or unset it.")
            return refused if self._key else BlockedError(cause)
        if status in (404, 410) or (status == 500 and "file unavailable" in said):  # arXiv's, for a PDF
            return UnavailableError(f"HTTP {status}")
        if status == 429 and "Plan upgrade required" in said:
            return StoppedError(
                f"{title} refuses the request under this key's plan ({cause}). Use another service."
            )
        wait, spent = _retry_after(reply), status == 429 and "Insufficient budget" in said
        now = datetime.now(UTC)
        if spent and not wait:
            wait = 86_400 - now.timestamp() % 86_400
        if wait > self._settings.max_wait:
            why = "The day's budget at {} is spent" if spent else "{} asks for a long pause"
            key = f" A free key in {variable} gives a larger allowance." if variable and not self._key else ""
            return StoppedError(
                f"{why.format(title)}. Run again after {now + timedelta(seconds=wait):%Y-%m-%d %H:%M} UTC, "
                f"or raise crawl.max_wait to {wait + 1:.0f} to wait.{key}"
            )
        turn.pause = max(turn.pause, wait)
        return _ThrottledError(cause) if status in (406, 429) else FailedError(cause)

    def _hide(self, text: object) -> str:
        """A service may echo the key, and may send anything else."""
        shown = str(text).replace(self._key, "[key]") if self._key else str(text)
        return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", shown)


def _retry_after(reply: Reply) -> float:
    try:
        return Retry(retry_after_max=10**8).parse_retry_after(reply.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0
