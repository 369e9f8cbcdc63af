"""Run the explorer's server in a thread, on loopback."""

import threading
from contextlib import contextmanager

from citelens.explorer.server import Explorer


@contextmanager
def running(views, port=0):
    server = Explorer(views, port)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()


def origin(server):
    return server.url.partition("/?")[0]
