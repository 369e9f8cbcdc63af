"""Progress as log lines, which stay readable when jobs share a terminal or write to a cluster log."""

import logging
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

log = logging.getLogger("citelens")
INTERVAL_SECONDS = 15
T = TypeVar("T")


def track(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, and now and then log how many are done and how long the rest will take."""
    start = shown = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if now - shown >= INTERVAL_SECONDS:
            shown = now
            if total:
                left = (now - start) * (total - done) / done
                log.info("%s: %d of %d, %s left", what, done, total, timedelta(seconds=round(left)))
            else:
                log.info("%s: %d", what, done)


def show_on_terminal(prefix: str = "") -> None:
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    terminal.setFormatter(logging.Formatter(prefix.replace("%", "%%") + "%(message)s"))
    log.handlers, log.propagate = [terminal], False
    log.setLevel(logging.DEBUG)
