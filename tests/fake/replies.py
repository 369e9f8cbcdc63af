"""A request and a reply, as the fake services see them."""

from typing import Any, NamedTuple


class Request(NamedTuple):
    service: str
    path: str
    query: dict
    json: Any
    headers: Any
    target: str  # as sent
    at: float


class Reply(NamedTuple):
    body: Any = b""  # bytes, text, or what becomes JSON
    status: int = 200
    headers: tuple = ()
    cut: bool = False  # close the connection half way through the body
    delay: float = 0


NOT_FOUND = Reply("<!doctype html><title>404 Not Found</title>", 404)


def redirect(url, status=301):
    return Reply(status=status, headers=(("Location", url),))
