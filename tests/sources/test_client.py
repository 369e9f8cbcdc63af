"""Test the HTTP client's retries, rate limit and handling of API keys, against the fake server."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
from fake.replies import Reply, redirect
from fake.server import TRANSIENT_ERRORS, Server

from citelens.config.crawl import Crawl
from citelens.errors import CitelensError
from citelens.sources.web.client import Client, read_body
from citelens.sources.web.errors import FailedError, StoppedError

KEY = "sk-4711-secret"


def ask(server, service="nlm", **settings):
    def read(reply):
        return read_body(reply).split(b"|")[1]

    return Client(service, Crawl(**server.settings(**settings))).request("/x", read)


@pytest.mark.parametrize("error", TRANSIENT_ERRORS)
def test_a_transient_error_is_retried_with_growing_pauses(server, error):
    server.fail("nlm", error, 2)
    assert ask(server, backoff=0.02) == b"BACKGROUND"
    first, second, third = (request.at for request in server.requests)
    assert second - first >= 0.02
    assert third - second >= 0.04


def test_a_silent_server_times_out(server):
    server.fail("nlm", Reply(delay=1), 2)
    with pytest.raises(FailedError, match="ReadTimeout"):
        ask(server, timeout=0.05, attempts=2)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(server, as_date):
    server.fail(
        "nlm",
        Reply("", 503, (("Retry-After", formatdate(time.time() + 2, usegmt=True) if as_date else "1"),)),
    )
    ask(server)
    assert server.shortest_gap() >= 0.9


def test_parallel_clients_of_one_host_share_its_rate(server):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: ask(server, interval=0.03), range(12)))
    assert len(server.requests) == 12
    assert server.shortest_gap() >= 0.03


def test_after_a_403_no_client_asks_that_host_again(server):
    server.fail("nlm", Reply("<h1>Forbidden</h1>", 403))
    for _ in range(2):
        with pytest.raises(StoppedError, match="blocked"):
            ask(server)
    assert len(server.requests) == 1


@pytest.mark.parametrize("reply", [Reply("error code: 1015", 429), Reply("", 406)])
def test_throttling_that_does_not_end_stops_the_crawl(server, reply):
    server.fail("nlm", reply, 99)
    with pytest.raises(StoppedError, match=r"blocked.*crawl\.intervals\.nlm"):
        ask(server, attempts=3)
    assert len(server.requests) == 3


def test_the_user_agent_names_the_program_and_the_user(server, monkeypatch):
    with pytest.raises(CitelensError, match="CITELENS_CONTACT"):
        ask(server, contact=None)
    monkeypatch.setenv("CITELENS_CONTACT", "reader@example.org")
    ask(server, contact=None)
    (request,) = server.requests
    assert request.headers["User-Agent"].startswith("citelens/")
    assert "reader@example.org" in request.headers["User-Agent"]
    assert request.headers["Accept"]


@pytest.mark.parametrize("status", [401, 403, 429, 500])
def test_a_key_that_the_service_echoes_is_in_no_message_or_log(server, monkeypatch, caplog, status):
    monkeypatch.setenv("S2_API_KEY", f"{KEY}\n")
    monkeypatch.setattr(
        "fake.citations.semantic_scholar", lambda _, r: Reply(f"bad {r.headers['x-api-key']}", status)
    )
    with (
        caplog.at_level(logging.DEBUG),
        pytest.raises((StoppedError, FailedError), match=r"bad \[key\]") as raised,
    ):
        ask(server, "semantic_scholar")
    assert KEY not in str(raised.value) + caplog.text
    assert ("S2_API_KEY" in str(raised.value)) == (status < 429)


def test_a_key_does_not_follow_a_redirect_to_another_host(server, library, monkeypatch):
    monkeypatch.setenv("OPENALEX_API_KEY", KEY)
    with Server(library) as other:
        monkeypatch.setattr("fake.citations.openalex", lambda *_: redirect(f"{other.url}/nlm"))
        ask(server, "openalex")
    assert [host.requests[0].headers["Authorization"] for host in (server, other)] == [f"Bearer {KEY}", None]
    assert KEY not in server.requests[0].target
