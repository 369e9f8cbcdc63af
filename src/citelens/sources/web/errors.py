"""Define the ways in which an HTTP request can end without its answer.

A "reader" is the function that a caller gives the HTTP client to parse a reply.
"""

from typing import Any

from citelens.errors import CitelensError


class UnavailableError(Exception):
    """The service says that it does not have the item, so retrying would not help."""


class FailedError(Exception):
    """No usable reply came. A reader raises it to get a retry, and the client when no retry is left."""


class SuspectReplyError(FailedError):
    """The reply may be truncated. Its parsed `value` is accepted once it has come back several times."""

    def __init__(self, cause: str, value: Any) -> None:
        super().__init__(cause)
        self.value = value


class StoppedError(CitelensError):
    """No further request may be sent, because of a block, a refused key or a spent budget."""


class ThrottledError(StoppedError):
    """Every attempt was throttled. That ends a crawl, unless the caller can do without this one item."""
