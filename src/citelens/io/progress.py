"""Report progress as log lines, which stay readable when jobs share a terminal or write to a file."""

import logging
import os
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

log = logging.getLogger("citelens")
INTERVAL_VARIABLE = "CITELENS_PROGRESS_SECONDS"
INTERVAL_SECONDS = float(os.environ.get(INTERVAL_VARIABLE, 15))  # A loop logs its progress this often.
T = TypeVar("T")


def track(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, and now and then log how many are done, under the label `what`.

    With the `total` number of items, each line also estimates how long the rest will take.
    """
    start = last_logged = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if now - last_logged >= INTERVAL_SECONDS:
            last_logged = now
            if total:
                seconds_left = (now - start) * (total - done) / done
                log.info("%s: %d of %d, %s left", what, done, total, timedelta(seconds=round(seconds_left)))
            else:
                log.info("%s: %d", what, done)


def show_on_terminal(prefix: str = "") -> None:
    """Print the package's messages from the level INFO up on stderr, each after `prefix`.

    This replaces the logger's handlers. One that is added later, such as a log file, gets DEBUG messages too.
    """
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    terminal.setFormatter(logging.Formatter(prefix.replace("%", "%%") + "%(message)s"))
    log.handlers, log.propagate = [terminal], False
    log.setLevel(logging.DEBUG)
