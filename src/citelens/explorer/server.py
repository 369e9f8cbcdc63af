"""Run the explorer's server on loopback, and open its page in the browser."""

import gc
import secrets
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import uvicorn
from threadpoolctl import threadpool_limits

from citelens.errors import CitelensError
from citelens.explorer.api import build_app
from citelens.explorer.views import Views
from citelens.query.lens import Lens

DEFAULT_PORT = 8642
MAX_HEADER_BYTES = 2**18  # The address must hold the longest sentence that `Lens` accepts, percent-encoded.


class Explorer:
    """This is the HTTP server. `url` is the address to open, with the token."""

    def __init__(self, views: Views, port: int) -> None:
        """Listen on the port, or on any free one if it is 0."""
        self._socket = socket.create_server(("127.0.0.1", port))
        self.address = self._socket.getsockname()
        self.token = secrets.token_hex(24)
        self.url = f"http://127.0.0.1:{self.address[1]}/?token={self.token}"
        config = uvicorn.Config(
            build_app(views, self.token),
            http="h11",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            h11_max_incomplete_event_size=MAX_HEADER_BYTES,
            log_config=None,
            log_level="critical",
            access_log=False,  # What a person searches for stays private.
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Answer requests until Ctrl-C or `stop`."""
        self._server.run([self._socket])

    def stop(self) -> None:
        """Make `run` return, once the requests under way are answered."""
        self._server.should_exit = True


def serve(
    results: Path, corpus: str | None, port: int | None, browser: bool, library: Sequence[Path] = ()
) -> None:
    """Run the explorer until Ctrl-C. Without a `port`, use the default one, or any if that is taken."""
    views = Views(Lens(results, corpus, files=False), library)
    views.warm_up()
    try:
        server = Explorer(views, DEFAULT_PORT if port is None else port)
    except OSError as error:
        if port is not None:
            raise CitelensError(
                f"Port {port} cannot be used ({error.strerror}). Choose another --port."
            ) from None
        server = Explorer(views, 0)
    gc.freeze()  # A full collection of all that is loaded by now would take longer than an answer.
    print(f"The explorer is at {server.url} (Ctrl+C ends it)", file=sys.stderr, flush=True)
    browser_page = _open_in_browser(server.url) if browser else nullcontext()
    # An answer's matrix products are too small to gain from threads, which would only wait for each other.
    with threadpool_limits(1), browser_page, suppress(KeyboardInterrupt):
        server.run()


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
