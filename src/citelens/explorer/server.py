"""Serve the explorer, a web page for asking questions of a run's results, and the JSON API behind it.

The server listens on loopback. The API answers only that page, and only with the token made at the start.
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

DEFAULT_PORT = 8642
# These methods of `Views` are served, each at /api/NAME.
_VIEWS = {"GET": ("about", "search", "digest", "paper", "similar", "suggest", "map"), "POST": ("upload",)}
# Each static file has its name and its media type.
_FILES = {
    "/": ("page.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    **{f"/{name}.js": (f"{name}.js", "text/javascript") for name in ("page", "components", "paper", "map")},
}
# Any port is allowed, because an SSH tunnel may change it.
_LOOPBACK_HOST = re.compile(r"(?i)(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?")
_OPEN_IT = "Open the address that `citelens explore` printed."
_NO_TOKEN = (
    "The explorer's token is missing, or is that of an earlier start. "
    "Open the whole address that `citelens explore` printed, with the part from ?token= on."
)
_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Explorer(ThreadingHTTPServer):
    """This is the HTTP server. `url` is the address to open, with the token."""

    def __init__(self, views: Views, port: int) -> None:
        """Listen on the port, or on any free one if it is 0."""
        super().__init__(("127.0.0.1", port), _Handler)
        self.views = views
        self.views_lock = threading.Lock()  # The views load and cache data, so only one runs at a time.
        self.token = secrets.token_hex(24)
        self.url = f"http://127.0.0.1:{self.server_port}/?token={self.token}"


class _Handler(BaseHTTPRequestHandler):
    """A handler checks and answers one request."""

    server: Explorer
    timeout = 60  # A silent connection is closed after this many seconds.

    def do_GET(self) -> None:
        with suppress(ConnectionError, TimeoutError):  # The browser no longer waits for this answer.
            self._route()

    do_POST = do_GET

    def _route(self) -> None:
        """Check the request's host, origin, token and size, then send a static file or a view's answer."""
        host = self.headers.get("Host", "")
        url = urlsplit(self.path)
        if not _LOOPBACK_HOST.fullmatch(host) or self.headers.get("Origin") not in (None, f"http://{host}"):
            return self._refuse(HTTPStatus.FORBIDDEN, f"Only the explorer's own page may ask. {_OPEN_IT}")
        if self.command == "GET" and url.path in _FILES:
            name, media_type = _FILES[url.path]
            content = files("citelens.explorer").joinpath(name).read_bytes()
            return self._send(HTTPStatus.OK, content, media_type)
        query = dict(parse_qsl(url.query))
        if not self._has_token(query.pop("token", "")):
            return self._refuse(HTTPStatus.FORBIDDEN, _NO_TOKEN)
        if url.path not in (f"/api/{name}" for name in _VIEWS[self.command]):
            return self._refuse(HTTPStatus.NOT_FOUND, f"There is no such page. {_OPEN_IT}")
        body = []
        if self.command == "POST":
            length = self.headers.get("Content-Length", "")
            if not re.fullmatch(r"[0-9]{1,18}", length):
                return self._refuse(HTTPStatus.LENGTH_REQUIRED, "Send the file with its Content-Length.")
            if int(length) > MAX_UPLOAD_BYTES:
                advice = f"The file is over {MAX_UPLOAD_BYTES >> 20} MB. Give it to `citelens score` instead."
                return self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, advice)
            body.append(self.rfile.read(int(length)))
        self._answer(getattr(self.server.views, url.path.removeprefix("/api/")), body, query)

    def _has_token(self, in_query: str) -> bool:
        """Return whether the token came, as in Jupyter, in `?token=TOKEN` or `Authorization: token TOKEN`."""
        in_header = self.headers.get("Authorization", "").partition(" ")[2]
        expected = self.server.token.encode()
        return any(secrets.compare_digest(given.encode(), expected) for given in (in_query, in_header))

    def _answer(self, view: Any, body: list[bytes], query: dict[str, str]) -> None:
        """Call a view with the request's body, if any, and its query, and send the result as JSON."""
        try:
            inspect.signature(view).bind(*body, **query)
        except TypeError as error:
            return self._refuse(HTTPStatus.BAD_REQUEST, f"The request is incomplete: {error}.")
        try:
            with self.server.views_lock:
                answer = view(*body, **query)
        except CitelensError as error:
            return self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        except Exception as error:
            advice = "If the results have changed, start the explorer again; else report it."
            return self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, f"citelens failed: {error!r}. {advice}")
        self._send(HTTPStatus.OK, json.dumps(answer).encode(), "application/json")

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        """Send an error message as JSON."""
        self._send(status, json.dumps({"error": message}).encode(), "application/json")

    def _send(self, status: HTTPStatus, content: bytes, media_type: str) -> None:
        """Send a whole reply, with the security headers."""
        self.send_response(status)
        headers = {"Content-Type": f"{media_type}; charset=utf-8", "Content-Length": str(len(content))}
        for name, value in (_SECURITY_HEADERS | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, so that what a person searches for stays private."""


def serve(results: Path, corpus: str | None, port: int | None, browser: bool) -> None:
    """Run the explorer until Ctrl-C. Without a `port`, use the default one, or any if that is taken."""
    views = Views(Lens(results, corpus, files=False))
    views.warm_up()
    try:
        server = Explorer(views, DEFAULT_PORT if port is None else port)
    except OSError as error:
        if port is not None:
            raise CitelensError(
                f"Port {port} cannot be used ({error.strerror}). Choose another --port."
            ) from None
        server = Explorer(views, 0)
    print(f"The explorer is at {server.url} (Ctrl+C ends it)", file=sys.stderr, flush=True)
    browser_page = _open_in_browser(server.url) if browser else nullcontext()
    with server, browser_page, suppress(KeyboardInterrupt):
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
