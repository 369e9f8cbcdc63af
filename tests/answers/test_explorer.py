import http.client
import threading

import pytest
from builders import HOSTILE
from playwright.sync_api import expect

from citelens import Lens
from citelens.explorer.server import Explorer
from citelens.explorer.views import MAX_UPLOAD_BYTES, Views
from citelens.parsing.record import Paper
from citelens.sources.typeset import write_pdf


@pytest.fixture(scope="module")
def explorer(results):
    with Explorer(Views(Lens(results, files=False)), 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def status(explorer, path, method="GET", **headers):
    connection = http.client.HTTPConnection(*explorer.server_address)
    connection.request(
        method, path, headers={name.replace("_", "-"): value for name, value in headers.items()}
    )
    return connection.getresponse().status


def test_it_answers_only_its_own_page_on_loopback(explorer, results):
    assert explorer.server_address[0] == "127.0.0.1"
    assert status(explorer, "/api/about", Origin=explorer.url.rstrip("/")) == 200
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
    write_pdf(Paper(**published[470] | {"title": "My own new draft"}), tmp_path / "mine.pdf")
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 cut short")
    page.goto(f"{explorer.url}#upload")
    page.set_input_files("[type=file]", tmp_path / "mine.pdf")
    expect(page.locator("#forecast")).to_contain_text("as of 2021-05")
    expect(page.locator("h1")).to_have_text("My own new draft")
    page.get_by_role("link", name="Your paper").click()
    page.set_input_files("[type=file]", tmp_path / "broken.pdf")
    expect(page.get_by_role("alert")).to_contain_text("broken.pdf: ")
