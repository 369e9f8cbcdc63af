"""Define an HTTP request and a reply, as the fake services of the tests see them."""

from typing import Any, NamedTuple


class Request(NamedTuple):
    """A request that the fake server received. `path` is what follows the service's name in the URL."""

    service: str
    path: str
    query: dict
    json: Any
    headers: Any
    target: str  # This is the path and query exactly as they were sent.
    at: float  # This is the monotonic time of its arrival.


class Reply(NamedTuple):
    """What the fake server should send."""

    body: Any = b""  # Anything but bytes or a string is sent as JSON.
    status: int = 200
    headers: tuple = ()
    cut: bool = False  # If so, the connection is closed half way through the body.
    delay: float = 0  # The server waits this many seconds before it replies.


NOT_FOUND = Reply("<!doctype html><title>404 Not Found</title>", 404)


def redirect(url, status=301):
    """Return a reply that redirects to the URL."""
    return Reply(status=status, headers=(("Location", url),))
