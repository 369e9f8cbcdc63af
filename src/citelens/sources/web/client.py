"""Send HTTP requests to one service, within its rate limit, and retry until a reply can be parsed.

Services often report errors with status 200, or cut a reply short. So the caller supplies a "reader", a
function that parses the reply, and an error that it raises is retried as a failed request is.
"""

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
from citelens.sources.web.errors import (
    FailedError,
    StoppedError,
    SuspectReplyError,
    ThrottledError,
    UnavailableError,
)
from citelens.sources.web.rate_limit import Turn, take_turn

T = TypeVar("T")
Reply = requests.Response
CONFIRMATIONS = 4  # A reply that may be truncated is accepted once it has come this many times.
MAX_REDIRECTS = 5
CHUNK_BYTES = 2**16
_PARSE_ERRORS = (ValueError, LookupError, TypeError, AttributeError, SyntaxError)


class _SlowDownError(FailedError):
    """The service asks this client to slow down."""


class BlockedError(Exception):
    """The service has blocked this client. A reader raises it on finding a block page with status 200."""


def read_body(reply: Reply) -> bytes:
    """Return the reply's body, unless it is larger than any file that the parser accepts."""
    content = bytearray()
    for chunk in reply.iter_content(CHUNK_BYTES):
        content += chunk
        if len(content) > MAX_FILE_BYTES:
            raise UnavailableError(f"larger than {MAX_FILE_BYTES >> 20} MB")
    return bytes(content)


class Client:
    """An HTTP client for one service of the crawl settings. It takes any API key from the environment."""

    def __init__(self, name: str, settings: Crawl, connection: int = 0) -> None:
        """Create a client. Those that differ in `connection` work at once, if the service allows."""
        self.name = name
        self.service = settings.service(name)
        self._connection = connection % self.service.connections
        self._settings = settings
        self._key = os.environ.get(self.service.key_variable or "", "").strip()
        self._session = requests.Session()

    def request(
        self,
        path: str,
        read: Callable[[Reply], T],
        params: dict[str, Any] | str | None = None,
        json: Any = None,
        headers: dict[str, str] | None = None,
        accept_statuses: Collection[int] = (),
    ) -> T:
        """Request the path, and return what `read` makes of a reply with status 200 or an accepted status.

        With `json`, the request is a POST. Retries are made here and not by urllib3, because each must wait
        its turn at the host. Raises `UnavailableError` if the service lacks the item, `FailedError` if every
        attempt failed, and `StoppedError` if no further request may be sent.
        """
        options = {
            "method": "GET" if json is None else "POST",
            "json": json,
            "params": params,
            "headers": {"User-Agent": self._user_agent(), "Accept": "*/*"} | (headers or {}),
            "stream": True,
            "allow_redirects": False,
            "timeout": self._settings.timeout,
        }
        self._check_key()
        suspect_values = []
        for attempt in range(self._settings.attempts):
            try:
                return self._attempt(self.service.url + path, options, read, accept_statuses, attempt)
            except SuspectReplyError as suspect:
                suspect_values.append(suspect.value)
                if suspect_values.count(suspect.value) >= min(CONFIRMATIONS, self._settings.attempts):
                    return suspect.value
                last_error: FailedError = suspect
            except FailedError as error:
                last_error = error
            log.debug("%s%s, attempt %d: %s", self.name, path, attempt + 1, self._redact(last_error))
        cause = self._redact(last_error)
        if isinstance(last_error, _SlowDownError):
            key_advice = f", or set {self.service.key_variable}" if self._lacks_key() else ""
            raise ThrottledError(
                f"{self.service.title} keeps throttling or has blocked this client ({cause}). "
                f"Run again later with a longer crawl.intervals.{self.name}{key_advice}."
            )
        raise FailedError(f"{self.service.title}: {cause}")

    def _user_agent(self) -> str:
        """Return the User-Agent header, which must say how to reach the user."""
        contact = (self._settings.contact or os.environ.get(CONTACT_VARIABLE, "")).strip()
        if not re.fullmatch(r"[ -~]*(@|://)[ -~]+", contact):
            raise CitelensError(
                "The services ask who is crawling. Give your email address or web page, in ASCII, as "
                f"{CONTACT_VARIABLE} in the environment or as crawl.contact in the config."
            )
        return f"citelens/{version('citelens')} (research crawler; {contact})"

    def _check_key(self) -> None:
        """Refuse an API key that could not be sent in a header."""
        if not re.fullmatch(r"[!-~]*", self._key):
            raise CitelensError(
                f"{self.service.key_variable} holds characters that no key has. Set it again."
            )

    def _lacks_key(self) -> bool:
        """Return whether the service takes an API key and none is set."""
        return bool(self.service.key_variable) and not self._key

    def _with_key(self, url: str, options: dict[str, Any]) -> dict[str, Any]:
        """Add the API key to the request's headers, unless a redirect has led away from the service."""
        target, home = urlsplit(url), urlsplit(self.service.url)
        if not self._key or (target.scheme, target.netloc) != (home.scheme, home.netloc):
            return options
        header, prefix = self.service.key_header
        return options | {"headers": options["headers"] | {header: prefix + self._key}}

    def _attempt(
        self,
        url: str,
        options: dict[str, Any],
        read: Callable[[Reply], T],
        accept_statuses: Collection[int],
        attempt: int,
    ) -> T:
        """Make one attempt. Redirects are followed here, so that each waits its turn at its host."""
        for _ in range(MAX_REDIRECTS):
            with take_turn(url, self.service.interval, self._connection) as turn:
                # The exponential backoff is set now, and taken back if the request does not need a retry.
                usual_pause = turn.pause
                turn.pause = max(usual_pause, self._settings.backoff * 2**attempt)
                try:
                    with self._session.request(url=url, **self._with_key(url, options)) as reply:
                        if not reply.is_redirect:
                            if reply.status_code != 200 and reply.status_code not in accept_statuses:
                                raise self._status_error(reply, turn)
                            answer = read(reply)
                            turn.pause = usual_pause
                            return answer
                except BlockedError as block:
                    turn.pause = self._settings.block_hold
                    turn.blocked = True
                    raise StoppedError(
                        f"{self.service.title} has blocked this client ({self._redact(block)}). "
                        "citelens does not evade a block. Ask the operator for access, or use a bulk "
                        "route (docs/crawling.md)."
                    ) from None
                except (UnavailableError, StoppedError):
                    turn.pause = usual_pause
                    raise
                except requests.RequestException as error:
                    raise FailedError(
                        f"no whole reply from {urlsplit(url).netloc} ({type(error).__name__})"
                    ) from None
                except _PARSE_ERRORS as error:
                    raise FailedError(f"a reply of another shape than expected ({error!r:.120})") from None
                turn.pause = usual_pause
            url = urljoin(url, reply.headers["Location"])
            if urlsplit(url).path.startswith("/abs/"):  # ar5iv does this for a paper that it lacks.
                raise UnavailableError("redirected to the abstract page")
            if urlsplit(url).query:
                options = options | {"params": None}
        raise FailedError("too many redirects")

    def _status_error(self, reply: Reply, turn: Turn) -> Exception:
        """Return the exception for an error status, and lengthen the turn's pause if the reply asks."""
        status = reply.status_code
        title, variable = self.service.title, self.service.key_variable
        text = self._redact(next(reply.iter_content(CHUNK_BYTES), b"").decode(errors="replace"))
        message = " ".join(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", text).split())
        cause = f"HTTP {status} {message[:160]}".strip()
        if status in (401, 403):
            if not self._key:
                return BlockedError(cause)
            return StoppedError(f"{title} refuses the key in {variable} ({cause}). Fix or unset it.")
        # arXiv answers with status 500 for a PDF that it cannot make.
        if status in (404, 410) or (status == 500 and "file unavailable" in message):
            return UnavailableError(f"HTTP {status}")
        if status == 429 and "Plan upgrade required" in message:
            return StoppedError(
                f"{title} refuses the request under this key's plan ({cause}). Use another service."
            )
        wait = _retry_after(reply)
        budget_spent = status == 429 and "Insufficient budget" in message
        now = datetime.now(UTC)
        if budget_spent and not wait:
            wait = 86_400 - now.timestamp() % 86_400  # The budget is renewed at midnight UTC.
        if wait > self._settings.max_wait:
            why = f"{title} asks for a long pause"
            if budget_spent:
                why = f"The day's budget at {title} is spent"
            key_advice = f" A free key in {variable} gives a larger allowance." if self._lacks_key() else ""
            return StoppedError(
                f"{why}. Run again after {now + timedelta(seconds=wait):%Y-%m-%d %H:%M} UTC, "
                f"or raise crawl.max_wait to {wait + 1:.0f} to wait.{key_advice}"
            )
        turn.pause = max(turn.pause, wait)
        return _SlowDownError(cause) if status in (406, 429) else FailedError(cause)

    def _redact(self, text: object) -> str:
        """Return the text without the API key, which a service may echo, and without control characters."""
        shown = str(text).replace(self._key, "[key]") if self._key else str(text)
        return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", shown)


def _retry_after(reply: Reply) -> float:
    """Return the seconds that the Retry-After header asks for, or 0."""
    try:
        return Retry(retry_after_max=10**8).parse_retry_after(reply.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0
