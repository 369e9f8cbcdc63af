"""Allow one request at a time to each host, with a pause in between, across all of a user's jobs and runs.

The state is a locked file in the user's cache folder, which the nodes of a cluster usually share. It holds
"open" or "blocked", and the Unix time before which no request may be sent.
"""

import fcntl
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from platformdirs import user_cache_path

from citelens.io.progress import log
from citelens.sources.web.errors import StoppedError

QUIET_SECONDS = 10  # A longer wait is logged.


@dataclass
class Turn:
    """The exclusive right to send one request to a host. Its holder may change what follows the request."""

    pause: float  # This many seconds must pass before anyone's next request.
    blocked: bool = False  # If so, requests during the pause are refused instead of delayed.


@contextmanager
def take_turn(url: str, interval: float, connection: int = 0) -> Iterator[Turn]:
    """Wait until the URL's host may be asked, and hold its lock. `interval` is the usual pause in seconds.

    A host that allows several connections has a lock for each, and `connection` is its number.
    """
    # arXiv sets one limit for all of its hosts.
    host = re.sub(r".*\.(?=arxiv\.org$)", "", urlsplit(url).netloc)
    folder = user_cache_path("citelens") / "hosts"
    folder.mkdir(parents=True, exist_ok=True)
    name = quote(host, safe="") + (f"#{connection}" if connection else "")
    with (folder / name).open("a+b", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        # An empty file was left by a job that died during its request, at a time unknown.
        state = re.fullmatch(rb"(open|blocked) (\d+\.\d+)", file.read())
        wait = float(state[2]) - time.time() if state else interval
        if wait > 0 and state and state[1] == b"blocked":
            raise StoppedError(f"{host} has blocked this client, so it is left alone for {wait:.0f} s more.")
        if wait > QUIET_SECONDS:
            log.info("waiting %.0f s for %s", wait, host)
        time.sleep(max(0, wait))
        file.truncate(0)
        turn = Turn(interval)
        try:
            yield turn
        finally:
            status = "blocked" if turn.blocked else "open"
            file.write(f"{status} {time.time() + turn.pause:.6f}".encode())
