"""Test the explorer: its server's access checks over HTTP, and its page in a headless browser."""

import http.client
import json
import threading
from pathlib import Path
from queue import Queue
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from builders import HOSTILE
from playwright.sync_api import expect

from citelens import Lens
from citelens.demo.typeset import write_pdf
from citelens.explorer.server import _FILES, _VIEWS, Explorer, serve
from citelens.explorer.views import MAX_UPLOAD_BYTES, Views
from citelens.parsing.record import Paper


@pytest.fixture(scope="module")
def explorer(results):
    with Explorer(Views(Lens(results, files=False)), 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def request(explorer, path, method="GET", **headers):
    connection = http.client.HTTPConnection(*explorer.server_address)
    connection.request(
        method, path, headers={name.replace("_", "-"): value for name, value in headers.items()}
    )
    return connection.getresponse()


def status(explorer, path, method="GET", **headers):
    return request(explorer, path, method, Authorization=f"token {explorer.token}", **headers).status


def origin(explorer):
    return f"http://127.0.0.1:{explorer.server_port}"


@pytest.mark.parametrize(("method", "view"), [(m, view) for m, views in _VIEWS.items() for view in views])
def test_no_view_answers_without_the_token(explorer, method, view):
    for query, headers in [
        ("", {}),
        ("?token=", {"Authorization": "token "}),
        (f"?token={'0' * 48}", {}),
        ("?token=%C3%A9%FF", {"Authorization": "token é"}),
    ]:
        reply = request(explorer, f"/api/{view}{query}", method, **headers)
        assert reply.status == 403
        assert "address that `citelens explore` printed" in json.load(reply)["error"]


def test_the_token_works_in_the_query_and_only_whole(explorer):
    assert explorer.url == f"{origin(explorer)}/?token={explorer.token}"
    assert json.load(request(explorer, f"/api/about?token={explorer.token}"))["papers"] == 480
    assert request(explorer, f"/api/about?token={explorer.token[:-1]}").status == 403


def test_no_reply_gives_the_token_away(explorer):
    replies = [request(explorer, path) for path in (*_FILES, "/missing", "/api/about")]
    for reply in [*replies, request(explorer, "/", Host="example.org")]:
        assert explorer.token not in f"{reply.headers}{reply.read()}"


def test_the_page_says_how_to_get_in_and_then_stays_open(explorer, page):
    def expect_refusal(address):
        page.goto(address)
        expect(page.get_by_role("alert")).to_contain_text("Open the whole address")

    expect_refusal(origin(explorer))
    page.goto(f"{explorer.url}#upload")
    expect(page).to_have_url(f"{origin(explorer)}/#upload")
    page.reload()
    expect(page.locator("#corpus")).to_contain_text("480 papers")
    expect_refusal(f"{origin(explorer)}/?token=old")
    with page.expect_popup() as opened:
        page.evaluate("open('/')")
    expect(opened.value.locator(".papers li")).to_have_count(12)
    assert page.context.cookies() == []


def test_the_browser_is_given_a_private_file_and_not_the_token(results, page, monkeypatch, capsys):
    opened, serve_forever = Queue(), Explorer.serve_forever

    def visit(server):
        threading.Thread(target=serve_forever, args=[server], daemon=True).start()
        address = opened.get(timeout=60)
        opened.put(file := Path(url2pathname(urlsplit(address).path)))
        assert server.url in capsys.readouterr().err
        assert address.startswith("file:")
        assert server.token not in address
        assert file.stat().st_mode & 0o077 == 0
        page.goto(address, wait_until="commit")
        expect(page.locator(".papers li")).to_have_count(12)
        server.shutdown()

    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr(Explorer, "serve_forever", visit)
    serve(results, None, 0, browser=True)
    assert not opened.get_nowait().exists()


def test_it_answers_only_its_page_on_loopback(explorer, results):
    assert explorer.server_address[0] == "127.0.0.1"
    assert status(explorer, "/api/about", Origin=origin(explorer)) == 200
    assert status(explorer, "/api/about", Host="localhost:9000") == 200
    assert status(explorer, "/api/about", Host="localhost.example.org") == 403
    assert status(explorer, "/api/upload", "POST", Origin="http://example.org") == 403
    assert status(explorer, "/api/upload", "POST", Origin="http://127.0.0.1:1") == 403
    assert status(explorer, "/api/upload", "POST", Content_Length=str(MAX_UPLOAD_BYTES + 1)) == 413
    assert status(explorer, "/../server.py") == 404
    assert status(explorer, "/api/paper") == 400
    assert status(explorer, f"/api/similar?id={results}/field/papers/papers.jsonl") == 400


@pytest.mark.parametrize("width", [1280, 375])
def test_a_reader_goes_from_the_digest_to_a_paper_and_its_neighbours(explorer, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(explorer.url)
    expect(page.locator(".papers li")).to_have_count(12)
    page.select_option("[name=month]", "2020-06")
    expect(page.locator(".papers li").first).to_contain_text("2020-06")
    page.fill("[name=q]", "synthetic-000479")
    page.press("[name=q]", "Enter")
    page.get_by_role("link", name="onerror").click()
    expect(page.locator("h1")).to_have_text(HOSTILE)
    expect(page.locator("#forecast")).to_contain_text("citations from inside the corpus")
    for text in ("citations so far", "still to come", "Without the authors", "The factors multiply"):
        expect(page.locator("#forecast")).to_contain_text(text)
    shades = page.locator(".section").evaluate_all(
        "all => all.map(one => getComputedStyle(one).backgroundColor)"
    )
    assert len(set(shades)) > 1
    expect(page.locator("#contrast li")).to_have_count(10)
    before = page.locator("#suggest ol").inner_text()
    page.fill("textarea", "We observe and compare the score")
    page.get_by_role("button", name="Suggest").click()
    expect(page.locator("#suggest ol")).not_to_have_text(before, use_inner_text=True)
    assert page.evaluate("[window.hit, document.images.length, document.documentElement.scrollWidth]") == [
        None,
        0,
        width,
    ]


def test_a_dot_on_the_map_opens_its_paper(explorer, page):
    page.goto(f"{explorer.url}#map")
    places, canvas = explorer.views.map(), page.locator("canvas")
    box, dot = canvas.bounding_box(), places["y"].index(max(places["y"]))
    canvas.click(position={"x": 24 + places["x"][dot] * (box["width"] - 50), "y": box["height"] - 26})
    expect(page.locator("#forecast, .section").first).to_be_visible()
    assert "#paper?id=synthetic" in page.url


def test_an_uploaded_pdf_is_scored_and_a_broken_one_explained(explorer, page, published, tmp_path):
    draft = published[470] | {"title": "My own new draft", "abstract": "We study the weather with graphs."}
    write_pdf(Paper(**draft), tmp_path / "mine.pdf")
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 cut short")
    page.goto(f"{explorer.url}#upload")
    page.set_input_files("[type=file]", tmp_path / "mine.pdf")
    expect(page.locator("#forecast")).to_contain_text("as of 2021-05")
    expect(page.locator("h1")).to_have_text("My own new draft")
    page.get_by_role("link", name="Your paper").click()
    page.set_input_files("[type=file]", tmp_path / "broken.pdf")
    expect(page.get_by_role("alert")).to_contain_text("broken.pdf: ")
