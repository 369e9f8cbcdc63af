"""Serve fakes of all outside services on one loopback port, each under a path with its name.

A test can inject errors, and can inspect every request afterwards.
"""

import json
import random
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from fake import citations, repositories
from fake.replies import NOT_FOUND, Reply, Request

from citelens.config.crawl import SERVICES

TRANSIENT_ERRORS = [
    Reply("slow down", 429, (("Retry-After", "0"),)),
    Reply("", 406),
    Reply("down", 503),
    Reply({"message": "Internal Server Error"}, 500),
    Reply({"message": "Endpoint request timed out"}, 504),
    Reply({"error": "try again"}),
    Reply("<html><title>Maintenance</title></html>", headers=(("Content-Type", "text/html"),)),
    "cut",
]


@dataclass
class InjectedError:
    """A wrong reply for the next `remaining` requests whose path and query match the regex `pattern`."""

    pattern: str
    reply: Any
    remaining: int


class Server(ThreadingHTTPServer):
    """The fake services, which hold the papers of `library`. Tests change their behaviour by attribute."""

    def __init__(self, library):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.library = library
        self.works = citations.works_of(library)
        self.merged = set()  # OpenAlex has merged the works with these ids into their published versions.
        self.titles = {}  # OpenAlex has these titles, by work id.
        self.field = None  # If this is a `fields.Field`, it answers for the services that it has methods for.
        self.epoch = 0  # Changing it makes arXiv's resumption tokens expire.
        self.page_size = 0  # Unless it is 0, listings have pages of this size.
        self.overstated = 0  # It is added to the totals that listings state.
        self.failing_share = 0  # This share of the requests gets a random transient error.
        self.nested_cap = 9999  # A Semantic Scholar batch is silently cut after this many citations.
        self.random = random.Random(0)
        self.injected = []
        self.requests = []
        self.answered = []  # These are the requests that got the correct reply.

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """Ignore connection errors, since the tests kill clients and let them time out on purpose."""

    def settings(self, interval=0, **others):
        """Return crawl settings that point every service at this server."""
        return {
            "contact": "tests@example.org",
            "urls": {name: f"{self.url}/{name}" for name in SERVICES},
            "intervals": dict.fromkeys(SERVICES, interval),
            "backoff": 0,
        } | others

    def fail(self, pattern, reply, times=1):
        """Answer the next matching requests wrongly.

        `reply` is a Reply, "cut" for a truncated one, or a function of the request and the correct reply.
        """
        self.injected.append(InjectedError(pattern, reply, times))

    def asked(self, pattern):
        """Return the requests whose path and query match the regex."""
        return [request for request in self.requests if re.search(pattern, unquote(request.target))]

    def shortest_gap(self):
        """Return the shortest time between two requests, in seconds."""
        return min(after.at - before.at for before, after in pairwise(self.requests))

    def reply(self, request):
        """Return the reply to a request, and whether it is the correct one."""
        fakes = (getattr(fake, request.service, None) for fake in (self.field, citations, repositories))
        service = next(filter(None, fakes), None)
        correct = service(self, request) if service else NOT_FOUND
        target = unquote(request.target)
        matching = (error for error in self.injected if error.remaining and re.search(error.pattern, target))
        if error := next(matching, None):
            error.remaining -= 1
            wrong = error.reply
        elif self.random.random() < self.failing_share:
            wrong = self.random.choice(TRANSIENT_ERRORS)
        else:
            return correct, True
        if wrong == "cut":
            return correct._replace(cut=True), False
        if callable(wrong):
            return wrong(request, correct), False
        return wrong, False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        at = time.monotonic()
        url = urlsplit(self.path)
        service, path = re.fullmatch(r"/([^/]*)(.*)", unquote(url.path)).groups()
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        request = Request(service, path, dict(parse_qsl(url.query)), sent, self.headers, self.path, at)
        self.server.requests.append(request)
        reply, is_correct = self.server.reply(request)
        body = reply.body if isinstance(reply.body, bytes | str) else json.dumps(reply.body)
        body = body.encode() if isinstance(body, str) else body
        time.sleep(reply.delay)
        self.send_response(reply.status)
        for header in (*reply.headers, ("Content-Length", len(body))):
            self.send_header(*header)
        self.close_connection = reply.cut
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if reply.cut else body)
            if is_correct:
                self.server.answered.append(request)

    do_POST = do_GET

    def log_message(self, *_):
        pass
