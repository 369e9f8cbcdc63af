"""Every service on one loopback port, under its name, with faults on order and a record of all requests."""

import json
import random
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from urllib.parse import parse_qsl, unquote, urlsplit

from fake import citations, repositories
from fake.replies import NOT_FOUND, Reply, Request

from citelens.config.crawl import SERVICES

PASSING_FAULTS = [
    Reply("slow down", 429, (("Retry-After", "0"),)),
    Reply("", 406),
    Reply("down", 503),
    Reply({"message": "Internal Server Error"}, 500),
    Reply({"message": "Endpoint request timed out"}, 504),
    Reply({"error": "try again"}),
    Reply("<html><title>Maintenance</title></html>", headers=(("Content-Type", "text/html"),)),
    "cut",
]


class Server(ThreadingHTTPServer):
    def __init__(self, library):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.library = f"http://127.0.0.1:{self.server_port}", library
        self.works, self.merged = citations.works_of(library), set()
        self.epoch = self.page_size = self.overstated = self.failing_share = 0
        self.nested_cap, self.random = 9999, random.Random(0)
        self.faults, self.requests, self.answered = [], [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """Clients are killed, and time out, on purpose."""

    def settings(self, interval=0, **others):
        return {
            "contact": "tests@example.org",
            "urls": {name: f"{self.url}/{name}" for name in SERVICES},
            "intervals": dict.fromkeys(SERVICES, interval),
            "backoff": 0,
        } | others

    def fail(self, pattern, reply, times=1):
        """`reply` is a Reply, "cut", or a function of the request and the right reply."""
        self.faults.append([pattern, reply, times])

    def asked(self, pattern):
        return [request for request in self.requests if re.search(pattern, unquote(request.target))]

    def shortest_gap(self):
        return min(after.at - before.at for before, after in pairwise(self.requests))

    def reply(self, request):
        service = getattr(citations, request.service, None) or getattr(repositories, request.service, None)
        right = service(self, request) if service else NOT_FOUND
        faults = (f for f in self.faults if f[2] and re.search(f[0], unquote(request.target)))
        if fault := next(faults, None):
            fault[2] -= 1
            wrong = fault[1]
        elif self.random.random() < self.failing_share:
            wrong = self.random.choice(PASSING_FAULTS)
        else:
            return right, True
        return right._replace(cut=True) if wrong == "cut" else wrong(request, right) if callable(
            wrong
        ) else wrong, False


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_GET(self):
        at, url = time.monotonic(), urlsplit(self.path)
        service, path = re.fullmatch(r"/([^/]*)(.*)", unquote(url.path)).groups()
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        request = Request(service, path, dict(parse_qsl(url.query)), sent, self.headers, self.path, at)
        self.server.requests.append(request)
        reply, right = self.server.reply(request)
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
            if right:
                self.server.answered.append(request)

    do_POST = do_GET

    def log_message(self, *_):
        pass
