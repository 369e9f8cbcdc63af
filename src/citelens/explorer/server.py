"""The explorer's server. It listens on loopback, and answers only its own page, given the token.

The page's files hold nothing of the corpus and need no token. The token is never put in a cookie, since a
browser sends a host's cookies to all of its ports, on which other users may listen.
"""

import inspect
import json
import re
import secrets
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from citelens.errors import CitelensError
from citelens.explorer.views import MAX_UPLOAD_BYTES, Views
from citelens.query.lens import Lens

PORT = 8642
_VIEWS = {"GET": ("about", "search", "digest", "paper", "similar", "suggest", "map"), "POST": ("upload",)}
_FILES = {
    "/": ("page.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    **{f"/{name}.js": (f"{name}.js", "text/javascript") for name in ("page", "parts", "paper", "map")},
}
_OWN_HOST = re.compile(r"(?i)(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?")  # any port, for an SSH tunnel
_OPEN_IT = "Open the address that `citelens explore` printed."
_NO_TOKEN = (
    "The explorer's token is missing, or is that of an earlier start. "
    "Open the whole address that `citelens explore` printed, with the part from ?token= on."
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Explorer(ThreadingHTTPServer):
    def __init__(self, views: Views, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.views, self.turn = views, threading.Lock()
        self.token = secrets.token_hex(24)
        self.url = f"http://127.0.0.1:{self.server_port}/?token={self.token}"


class _Handler(BaseHTTPRequestHandler):
    server: Explorer
    timeout = 60

    def do_GET(self) -> None:
        with suppress(ConnectionError, TimeoutError):  # the page has moved on
            self._route()

    do_POST = do_GET

    def _route(self) -> None:
        host, url = self.headers.get("Host", ""), urlsplit(self.path)
        if not _OWN_HOST.fullmatch(host) or self.headers.get("Origin") not in (None, f"http://{host}"):
            return self._refuse(HTTPStatus.FORBIDDEN, f"Only the explorer's own page may ask. {_OPEN_IT}")
        if self.command == "GET" and url.path in _FILES:
            name, kind = _FILES[url.path]
            return self._send(HTTPStatus.OK, files("citelens.explorer").joinpath(name).read_bytes(), kind)
        query = dict(parse_qsl(url.query))
        if not self._has_token(query.pop("token", "")):
            return self._refuse(HTTPStatus.FORBIDDEN, _NO_TOKEN)
        if url.path not in (f"/api/{name}" for name in _VIEWS[self.command]):
            return self._refuse(HTTPStatus.NOT_FOUND, f"There is no such page. {_OPEN_IT}")
        body = []
        if self.command == "POST":
            if not re.fullmatch(r"[0-9]{1,18}", length := self.headers.get("Content-Length", "")):
                return self._refuse(HTTPStatus.LENGTH_REQUIRED, "Send the file with its Content-Length.")
            if int(length) > MAX_UPLOAD_BYTES:
                advice = f"The file is over {MAX_UPLOAD_BYTES >> 20} MB. Give it to `citelens score` instead."
                return self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, advice)
            body.append(self.rfile.read(int(length)))
        self._answer(getattr(self.server.views, url.path.removeprefix("/api/")), body, query)

    def _has_token(self, in_query: str) -> bool:
        """As in Jupyter, it may come as `?token=TOKEN` or as the header `Authorization: token TOKEN`."""
        in_header = self.headers.get("Authorization", "").partition(" ")[2]
        expected = self.server.token.encode()
        return any(secrets.compare_digest(given.encode(), expected) for given in (in_query, in_header))

    def _answer(self, view: Any, body: list[bytes], query: dict[str, str]) -> None:
        try:
            inspect.signature(view).bind(*body, **query)
        except TypeError as error:
            return self._refuse(HTTPStatus.BAD_REQUEST, f"The request is incomplete: {error}.")
        try:
            with self.server.turn:
                answer = view(*body, **query)
        except CitelensError as error:
            return self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        except Exception as error:
            advice = "If the results have changed, start the explorer again; else report it."
            return self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, f"citelens failed: {error!r}. {advice}")
        self._send(HTTPStatus.OK, json.dumps(answer).encode(), "application/json")

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._send(status, json.dumps({"error": message}).encode(), "application/json")

    def _send(self, status: HTTPStatus, content: bytes, kind: str) -> None:
        self.send_response(status)
        own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(content))}
        for name, value in (_HEADERS | own).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """What a person searches for is not logged."""


def serve(results: Path, corpus: str | None, port: int | None, browser: bool) -> None:
    views = Views(Lens(results, corpus, files=False))
    views.warm_up()
    try:
        server = Explorer(views, PORT if port is None else port)
    except OSError as error:
        if port is not None:
            raise CitelensError(
                f"Port {port} cannot be used ({error.strerror}). Choose another --port."
            ) from None
        server = Explorer(views, 0)
    print(f"The explorer is at {server.url} (Ctrl+C ends it)", file=sys.stderr, flush=True)
    with server, _open_in_browser(server.url) if browser else nullcontext(), suppress(KeyboardInterrupt):
        server.serve_forever()


@contextmanager
def _open_in_browser(url: str) -> Iterator[None]:
    """Open a file that only this user can read and that redirects to the address.

    The address itself would show the token to every user, in the browser's command line.
    """
    with NamedTemporaryFile("w", prefix="citelens-explorer-", suffix=".html") as file:
        file.write(
            f'<!doctype html><meta http-equiv="refresh" content="0;url={url}">'
            f'<title>citelens</title><a href="{url}">Open the explorer</a>'
        )
        file.flush()
        threading.Thread(target=webbrowser.open, args=[Path(file.name).as_uri()], daemon=True).start()
        yield
