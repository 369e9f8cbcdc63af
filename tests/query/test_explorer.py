"""Test the explorer's page in a headless browser, as a reader and an author use it."""

import re
import threading
from pathlib import Path
from queue import Queue
from urllib.parse import parse_qsl, urlsplit
from urllib.request import url2pathname

import pytest
from axe_playwright_python.sync_playwright import Axe
from builders import HOSTILE
from playwright.sync_api import expect
from running_explorer import origin, running

from citelens import Lens
from citelens.demo.typeset import write_pdf
from citelens.explorer.server import Explorer, serve
from citelens.explorer.views import Views
from citelens.forecast.fused.linear import CONTRIBUTION_NAMES
from citelens.forecast.totals.inputs import THEMES
from citelens.parsing.record import Paper
from citelens.query.track_record import SUMMARY_COLUMNS

LAST, MIDDLE, FIRST = "synthetic-000479", "synthetic-000250", "synthetic-000000"
SHORT_LISTS = "references=2&citations=2&similar=3&suggested=3"  # A short page is quicker to test.
expect.set_options(timeout=60_000)  # A busy machine is slow, and a passing check does not wait.


@pytest.fixture(scope="module")
def views(results, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        return Views(Lens(results, files=False))


@pytest.fixture(scope="module")
def explorer(views):
    with running(views) as server:
        yield server


@pytest.fixture
def visit(explorer, page):
    """Give a function that opens a view and waits until all of it is there."""

    def open_view(view):
        page.goto(f"{origin(explorer)}/#{view}" if page.url.startswith("http") else f"{explorer.url}#{view}")
        settle(page)

    return open_view


@pytest.fixture(scope="module")
def drafts(tmp_path_factory, published):
    """A folder with two new drafts, a corpus paper and a broken file."""
    folder = tmp_path_factory.mktemp("drafts")
    for name, row in (("A", 470), ("B", 471)):
        draft = published[row] | {
            "title": f"My own new draft {name}",
            "abstract": "We study the weather with graphs.",
        }
        write_pdf(Paper(**draft), folder / f"{name}.pdf")
    write_pdf(Paper(**published[460]), folder / "known.pdf")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 cut short")
    return folder


def settle(page):
    page.evaluate("new Promise(done => setTimeout(done))")  # This lets the page notice a new address.
    expect(page.locator("main[aria-busy=false]")).to_be_visible()
    expect(page.locator("[aria-busy=true], .loading")).to_have_count(0)


def query_of(page):
    return dict(parse_qsl(page.evaluate("location.hash").partition("?")[2]))


def wait_for_address(page, text):
    expect(page).to_have_url(re.compile(re.escape(text)))


def drop(page, *paths):
    """Drag files from the desktop, as the operating system does, into the window's lowest corner."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        where = {"x": 5, "y": page.viewport_size["height"] - 5}
        session.send("Input.dispatchDragEvent", {"type": kind, "data": data, **where})


def press(scope, name):
    scope.locator("button", has_text=name).first.click()


def downloaded(page, scope, name):
    with page.expect_download() as download:
        press(scope, name)
    return download.value.path().read_text()


def test_the_page_says_how_to_get_in_and_then_stays_open(explorer, page):
    def expect_refusal(address):
        page.goto(address)
        expect(page.get_by_role("alert")).to_contain_text("Open the whole address")

    expect_refusal(origin(explorer))
    page.goto(f"{explorer.url}#upload")
    expect(page).to_have_url(f"{origin(explorer)}/#upload")
    expect_refusal(f"{origin(explorer)}/?token=old")
    page.goto(origin(explorer))
    expect(page.locator(".papers li")).to_have_count(12)
    assert page.context.cookies() == []


def test_the_browser_is_given_a_private_file_and_not_the_token(results, page, monkeypatch, capsys):
    opened, run = Queue(), Explorer.run

    def run_and_visit(server):
        threading.Thread(target=run, args=[server], daemon=True).start()
        address = opened.get(timeout=60)
        opened.put(file := Path(url2pathname(urlsplit(address).path)))
        assert server.url in capsys.readouterr().err
        assert server.token not in address
        assert file.stat().st_mode & 0o077 == 0
        page.goto(address, wait_until="commit")
        expect(page.locator(".papers li")).to_have_count(12)
        server.stop()

    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setattr(Explorer, "run", run_and_visit)
    serve(results, None, 0, browser=True)
    assert not opened.get_nowait().exists()


def test_a_dropped_pdf_gets_its_missing_citations_and_a_link_to_its_copy(visit, page, drafts, published):
    visit("upload")
    drop(page, drafts / "known.pdf")
    expect(page.locator("#forecast")).to_contain_text("citations expected")
    expect(page.locator("#missing li").first).to_contain_text("% likely")
    expect(page.locator("#method li")).to_have_count(5)
    page.get_by_role("link", name="open its page").click()
    wait_for_address(page, f"#paper?id={published[460]['id']}")


def test_a_file_is_read_wherever_it_is_dropped_and_after_an_error(visit, page, drafts):
    visit("upload")
    drop(page, drafts / "broken.pdf")
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"^broken\.pdf: "))
    drop(page, drafts / "A.pdf")
    expect(page.locator("h1")).to_have_text("My own new draft A")
    assert len(page.context.pages) == 1


def test_several_files_and_folders_are_all_read_and_back_shows_the_earlier_one(visit, page, drafts, tmp_path):
    (tmp_path / "project/parts").mkdir(parents=True)
    (tmp_path / "project/parts/plot.pdf").write_bytes(b"a figure")
    (tmp_path / "project/parts/one.tex").write_text(
        r"\section{Included part} We compare the two scores here."
    )
    (tmp_path / "project/main.tex").write_text(
        r"\documentclass{article}\title{My LaTeX draft}"
        r"\begin{document}\maketitle\input{parts/one}\end{document}"
    )
    visit("digest")
    drop(page, drafts / "A.pdf", drafts / "broken.pdf", tmp_path / "project")
    expect(page.locator("h1")).to_have_text("Your 3 files")
    expect(page.locator(".papers li")).to_contain_text(
        ["My LaTeX draft", "My own new draft A", "broken.pdf: "]
    )
    page.get_by_role("link", name="My LaTeX draft").click()
    expect(page.locator("#sections")).to_contain_text("Included part")
    drop(page, drafts / "B.pdf")
    expect(page.locator("h1")).to_have_text("My own new draft B")
    page.go_back()
    expect(page.locator("h1")).to_have_text("My LaTeX draft")
    page.reload()
    expect(page.locator("h1")).to_have_text("My LaTeX draft")


def test_back_reload_and_a_copied_address_keep_the_choices_and_the_scroll_position(visit, page, published):
    def state(tab):
        settle(tab)
        fields = [tab.input_value(name) for name in ("[name=same]", "[name=different]", "textarea")]
        return fields, tab.locator("#contrast .title, #suggest .title").all_inner_texts()

    visit(f"paper?id={MIDDLE}&{SHORT_LISTS}")
    _, at_first = state(page)
    page.select_option("[name=same]", "result")
    page.fill("textarea", published[100]["title"])
    page.press("textarea", "Enter")
    page.fill("textarea", "An edit that is not sent yet")
    chosen = state(page)
    assert chosen[1] != at_first
    page.locator("#suggest .title a").nth(2).scroll_into_view_if_needed()
    position = page.evaluate("Math.round(scrollY)")
    assert position > 1000
    wait_for_address(page, f"y={position}")
    address = page.url
    page.locator("#suggest .title a").nth(2).click()
    expect(page.locator("textarea")).to_be_empty()
    copy = page.context.new_page()
    for tab, action in ((page, page.go_back), (page, page.reload), (copy, lambda: copy.goto(address))):
        action()
        assert state(tab) == chosen
        tab.wait_for_function(f"() => Math.abs(scrollY - {position}) < 2")


def test_a_forecast_is_explained_and_so_is_its_absence(visit, page):
    visit(f"paper?id={MIDDLE}&{SHORT_LISTS}")
    expect(page.locator("#forecast")).to_contain_text(re.compile(r"It got \d+ citations? in its first year"))
    visit(f"paper?id={FIRST}&{SHORT_LISTS}")
    expect(page.locator("#forecast")).to_contain_text("too few papers came before it")
    expect(page.locator("#forecast")).to_contain_text("What happened")
    visit(f"paper?id={LAST}&{SHORT_LISTS}")
    for text in ("papers with this forecast get", "still to come", "Without the authors", "An average paper"):
        expect(page.locator("#forecast")).to_contain_text(text)
    page.get_by_text("How accurate are these forecasts?").click()
    expect(page.get_by_text("held-out papers")).to_be_visible()
    expect(page.locator("h1")).to_have_text(HOSTILE)
    assert page.evaluate("[window.hit, document.images.length]") == [None, 0]

    explained = page.evaluate("import('./forecast.js').then(module => Object.keys(module.REASON_MEANINGS))")
    assert {*CONTRIBUTION_NAMES, *THEMES} - set(explained) == {"Title and abstract"}
    rare = {"score": 0.1, "expected": 0.3, "low": 0, "high": 0, "reasons": []}
    card = page.evaluate(
        "paper => import('./forecast.js').then(m => m.forecastCard(paper).textContent)", rare
    )
    assert "get no citation in their first year" in card
    assert "0 to 0" not in card


def test_one_paper_or_a_collection_is_taken_away_as_bibtex_or_ris(visit, page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit(f"paper?id=2010.01230&{SHORT_LISTS}")
    press(page, "Copy BibTeX")
    expect(page.get_by_text("Copied 1 paper as BibTeX.")).to_be_visible()
    assert "eprint = {2010.01230}" in page.evaluate("navigator.clipboard.readText()")
    press(page, "Collect")
    visit("digest")
    press(page, "Collect all shown")
    press(page.locator(".papers"), "Collect")  # This takes one out again.
    visit("collection")
    page.reload()
    expect(page.locator(".papers li")).to_have_count(12)
    assert len(re.findall("^@", downloaded(page, page, "Download BibTeX"), re.MULTILINE)) == 12
    assert downloaded(page, page, "Download RIS").count("\nER  - \n") == 12


def test_the_digest_has_a_count_more_on_request_links_and_export(visit, page):
    visit("digest")
    page.fill("[name=since]", "2020-08")
    page.fill("[name=until]", "2020-12")
    page.press("[name=until]", "Enter")
    expect(page.locator(".count")).to_have_text("25 of 60 papers")
    press(page, "Show more")
    expect(page.locator(".papers li")).to_have_count(50)
    press(page, "Show all")
    expect(page.locator(".count")).to_have_text("60 papers")
    page.reload()
    expect(page.locator(".papers li")).to_have_count(60)
    expect(page.locator("[href='https://arxiv.org/abs/2010.01230']")).to_be_visible()
    assert downloaded(page, page, "Download RIS").count("\nER  - \n") == 60


def test_a_library_ranks_the_digest_and_marks_a_paper_s_links(visit, page, views, published, tmp_path):
    cited = views.links(MIDDLE, "references")["papers"][-1]
    citing = views.links(cited["paper_id"], "citations")["papers"][-1]
    (tmp_path / "mine.bib").write_text(f"@article{{a, title = {{{cited['title']}}}, year = {cited['year']}}}")
    visit("library")
    drop(page, tmp_path / "mine.bib")
    expect(page.locator("main")).to_contain_text("It has 1 paper, and the corpus has 1")
    page.fill("textarea", citing["paper_id"])
    press(page.locator("main form"), "Add")
    expect(page.locator("main")).to_contain_text("It has 2 papers")
    press(page, "See what is new for it")
    expect(page.locator("main")).to_contain_text("for a library of 2 papers")
    expect(page.locator(".papers .why")).to_have_count(12)
    for paper_id, part, mine in ((MIDDLE, "references", cited), (cited["paper_id"], "citations", citing)):
        visit(f"paper?id={paper_id}&{SHORT_LISTS}")
        expect(page.locator(f"#{part} li:has(.badge)").filter(has_text=mine["title"])).to_have_count(1)
        expect(page.locator(f"#{part} li").first).to_contain_text("In my library")
    visit("library")
    for left in (1, 0):
        press(page, "Remove")
        expect(page.locator("#sources li")).to_have_count(left)


def test_the_track_record_is_shown(visit, page):
    visit("about")
    expect(page.locator("#track-record")).to_contain_text("No forecast has been recorded")
    month = dict.fromkeys(SUMMARY_COLUMNS) | {
        "made": "2021-04",
        "papers": 60,
        "rho": 0.5,
        "rho_low": 0.3,
        "rho_high": 0.7,
    }
    page.route("**/api/track-record*", lambda route: route.fulfill(json={"about": "", "months": [month]}))
    page.reload()
    expect(page.get_by_text("2021-04: 60 papers forecast. rho is 50.0 (95%: 30.0 to 70.0).")).to_be_visible()


def test_search_takes_an_author_and_dates(visit, page):
    visit("search")
    page.fill("[name=author]", "Helper")
    page.fill("[name=since]", "2021-04")
    page.press("[name=since]", "Enter")
    expect(page.locator(".papers li")).to_have_count(11)  # The month's last paper has another author.


def test_the_map_has_labels_finer_ones_on_zoom_and_a_search_that_highlights(visit, page, views):
    def labels():
        return set(page.get_attribute("canvas", "aria-label").partition("In view: ")[2][:-1].split(", "))

    def picture():
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return page.evaluate("document.querySelector('canvas').toDataURL()")

    page.set_viewport_size({"width": 320, "height": 640})
    visit("map")
    plain, coarse, topic = picture(), labels(), views.map()["labels"][0].text
    assert topic in coarse
    page.fill("main [name=q]", topic)
    page.press("main [name=q]", "Enter")
    settle(page)
    n_highlighted = int(page.get_by_text(re.compile(r"\d+ papers highlighted")).inner_text().split()[0])
    assert n_highlighted >= sum(topic in title.lower() for title in views.map()["title"])
    assert picture() != plain
    page.get_by_label("Zoom in").click()
    wait_for_address(page, "zoom=1.6")
    zoomed = picture()
    assert labels() - coarse
    page.reload()
    settle(page)
    assert picture() == zoomed


def test_a_pinch_zooms_the_map_and_only_a_tap_opens_a_paper(visit, page, views):
    visit("map")
    box, drawn = page.locator("canvas").bounding_box(), views.map()
    dot = min(range(480), key=lambda dot: abs(drawn["x"][dot] - 0.5) + abs(drawn["y"][dot] - 0.4))
    x = box["x"] + 24 + drawn["x"][dot] * (box["width"] - 48)
    y = box["y"] + 24 + drawn["y"][dot] * (box["height"] - 48)
    session = page.context.new_cdp_session(page)

    def touch(kind, *offsets):
        fingers = [{"x": x + offset, "y": y, "id": finger} for finger, offset in enumerate(offsets)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    touch("touchStart", 0, 40)  # One finger rests on a dot all the time.
    touch("touchMove", 0, 120)
    touch("touchEnd")
    wait_for_address(page, "#map?zoom=")
    assert float(query_of(page)["zoom"]) == pytest.approx(3, abs=0.1)
    touch("touchStart", 0)
    touch("touchEnd")
    wait_for_address(page, f"#paper?id={drawn['id'][dot]}")


def test_a_slow_answer_shows_loading_and_a_repeated_search_is_a_new_attempt(views, page):
    def search():
        page.fill("#search input", LAST)
        page.press("#search input", "Enter")

    with running(views) as first:
        page.goto(first.url)
        expect(page.locator(".papers li")).to_have_count(12)
        held = []
        page.route("**/api/digest*", lambda route: held.append(route))
        page.focus("[name=month]")
        page.select_option("[name=month]", "2020-06")
        expect(page.locator(".loading")).to_be_visible()
        expect(page.locator(".papers li")).to_have_count(0)
        expect(page.locator("[name=month]")).to_be_focused()
        held[0].continue_()
        expect(page.locator(".papers li").first).to_contain_text("2020-06")
    search()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    with running(views, first.address[1]) as second:
        tab = page.context.new_page()
        tab.goto(second.url)  # A start opens its address, which gives every tab the new token.
        expect(tab).to_have_url(f"{origin(second)}/")
        search()
        expect(page.locator(".papers li")).to_have_count(1)


def test_the_keyboard_follows_to_a_new_page_and_soon_reaches_the_sentence_box(visit, page):
    visit("digest")
    page.locator(".title a").first.press("Enter")
    expect(page.locator("#forecast")).to_be_visible()
    expect(page.locator("h1")).to_be_focused()
    for _ in range(5):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("textarea")).to_be_focused()
    expect(page.locator("textarea")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("width", "scheme", "names"),
    [(320, "light", "digest paper map upload library about"), (1280, "dark", "paper search collection")],
)
def test_the_views_are_accessible_and_fit_a_narrow_screen(visit, page, width, scheme, names):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    queries = {"paper": f"?id={LAST}&{SHORT_LISTS}", "digest": "?top=3", "search": "?since=2021&top=3"}
    for name in names.split():
        visit(name + queries.get(name, ""))
        if name == "paper":
            press(page, "Collect")
        violations = Axe().run(page).response["violations"]
        assert not [found for found in violations if found["impact"] in ("serious", "critical")], name
        assert page.evaluate("document.documentElement.scrollWidth") == width, name
        wrapped = "all => all.filter(b => b.offsetHeight > 2 * parseFloat(getComputedStyle(b).fontSize))"
        assert not page.locator(".figures b, .lead b").evaluate_all(wrapped)
