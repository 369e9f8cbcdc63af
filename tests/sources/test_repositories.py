"""Test crawling fakes of arXiv, bioRxiv and the ACL Anthology into a folder of papers."""

import json
import zipfile

import pandas as pd
import pytest
from fake.replies import NOT_FOUND, Reply
from fake.repositories import FEED, OAI, biorxiv_message, oai_error

from citelens.config.corpora import Source
from citelens.config.crawl import Crawl
from citelens.corpus.build import build_corpus
from citelens.corpus.staging import stage_folder
from citelens.errors import CitelensError
from citelens.sources.repositories.anthology import paper_id
from citelens.sources.repositories.biorxiv_markup import plain_text
from citelens.sources.repositories.crawl import crawl_papers

PERIOD = {"since": "2018-01", "until": "2018-03"}  # papers 0 to 17
ARXIV = {"arxiv": {"categories": "cs.CL", **PERIOD}}
AR5IV = {"arxiv": ARXIV["arxiv"] | {"text": "ar5iv"}}
BIORXIV = {"biorxiv": PERIOD}
FATAL = '<html><article class="ltx_document"></article><a class="ar5iv-severity-fatal"></a></html>'


@pytest.fixture
def crawl(server, tmp_path):
    def run(source, attempt="", **settings):
        run.out = tmp_path / f"out{len(list(tmp_path.iterdir()))}"
        config = Crawl(**server.settings(**settings))
        report = crawl_papers(Source(**source), config, tmp_path / "cache", run.out / "papers", attempt)
        run.rows = {row["id"]: row for row in map(json.loads, (run.out / "papers/metadata.jsonl").open())}
        report.write(run.out / "report.json")
        return report

    return run


def corpus_of(out):
    stage_folder(out / "papers", out / "staged")
    build_corpus(out / "papers", out / "staged", out / "corpus", out / "report.json")
    return pd.read_parquet(out / "corpus/papers.parquet").set_index("paper_id")


def test_arxiv_gives_version_1_as_html_or_else_pdf(crawl, library):
    assert str(crawl(ARXIV)) == "arXiv: 18 listed, 18 fetched, 0 unavailable, 0 failed"
    papers = corpus_of(crawl.out)
    assert list(papers.index) == library.arxiv[:18]
    for field in ("title", "abstract", "month"):
        assert list(papers[field]) == [getattr(paper, field) for paper in library.papers[:18]]
    assert list(papers.source) == ["arxiv html" if row % 4 else "arxiv pdf" for row in range(18)]
    assert set(papers.version) == {1}


@pytest.mark.parametrize("reply", [Reply("", 429), Reply("", 503)])
def test_without_the_query_api_revised_papers_get_the_fields_of_their_first_text(
    crawl, server, library, reply
):
    server.fail("arxiv_api", reply, 999)
    report = crawl(ARXIV)
    assert (report.fetched, "6 revised papers" in report.notes[0]) == (18, True)
    papers = corpus_of(crawl.out)
    assert list(papers.title) == [paper.title for paper in library.papers[:18]]
    assert not papers.abstract.str.contains("Accepted").any()


def test_a_period_may_start_before_arxiv_dates_its_changes(crawl):
    assert crawl({"arxiv": ARXIV["arxiv"] | {"since": "1998-01"}}).fetched == 18


def test_one_throttled_file_is_set_aside(crawl, server, library):
    server.fail(f"/html/{library.arxiv[1]}", Reply("", 429), 999)
    report = crawl(ARXIV)
    assert (report.fetched, list(report.failed)) == (17, [library.arxiv[1]])


def test_a_cached_paper_that_was_cut_short_is_fetched_again(crawl, server, tmp_path):
    crawl(ARXIV)
    content = (file := next((tmp_path / "cache").rglob("*.html"))).read_bytes()
    file.write_bytes(content[: len(content) // 2])
    asked = len(server.requests)
    crawl(ARXIV)
    assert (file.read_bytes(), len(server.requests)) == (content, asked + 1)


def test_ar5iv_texts_have_no_known_version_and_its_redirect_is_not_followed(crawl, server, library):
    server.fail(library.arxiv[1] + "$", Reply(FATAL))
    server.fail(library.arxiv[2] + "$", Reply("<html><title>No content available</title></html>"))
    assert list(crawl(AR5IV).unavailable) == [library.arxiv[row] for row in (1, 2, 7)]
    assert not server.asked("/abs/")
    papers = corpus_of(crawl.out)
    assert list(papers.version.isna()) == [
        library.versions(library.arxiv.index(name)) > 1 for name in papers.index
    ]
    assert "redirected to the abstract page" in (crawl.out / "corpus/skipped.csv").read_text()


@pytest.mark.parametrize(
    ("source", "pattern", "reply"),
    [
        (ARXIV, "arxiv_oai", oai_error("badArgument")),
        (ARXIV, "arxiv_oai", oai_error("noRecordsMatch")),
        (ARXIV, "resumptionToken", oai_error("noRecordsMatch")),
        (ARXIV, "resumptionToken", Reply(OAI.format("<ListRecords/>"))),
        (ARXIV, "arxiv_api", Reply(FEED.format(18, ""))),
        (ARXIV, "arxiv_api", Reply(FEED.format(1, "<entry><id>errors#x</id><title>Error</title></entry>"))),
        (ARXIV, "/pdf/", Reply("<html>The PDF is being made</html>")),
        (ARXIV, "/pdf/", lambda _, correct: Reply(correct.body[:900])),
        (ARXIV, r"/html/1801\.00001", lambda _, correct: Reply(correct.body[:-400])),
        (BIORXIV, "/2/json", biorxiv_message("ok")),
        (BIORXIV, "/2/json", biorxiv_message("no posts found")),
        (BIORXIV, "/0/json", biorxiv_message("database error")),
        (BIORXIV, "/0/json", Reply("Warning: not JSON")),
        (BIORXIV, "source.xml", lambda _, correct: Reply(correct.body[:-400])),
    ],
)
def test_a_wrong_reply_with_status_200_loses_nothing(crawl, server, library, source, pattern, reply):
    server.page_size = 2
    server.fail(pattern, reply, 2)
    assert crawl(source).fetched == 18
    assert server.injected[0].remaining == 0
    for row, paper in enumerate(crawl.rows.values()):
        whole = library.jats(row) if source is BIORXIV else library.typeset(row, paper["source"][6:])
        assert (crawl.out / "papers" / paper["file"]).read_bytes() == whole


def test_an_expired_token_restarts_the_listing(crawl, server):
    server.fail("=0:200", Reply("", 503), 99)
    with pytest.raises(CitelensError, match="503"):
        crawl(ARXIV)
    server.epoch = 1
    server.injected.clear()
    assert crawl(ARXIV).fetched == 18
    assert len(server.asked("metadataPrefix")) == 2


def test_an_overstated_total_ends_the_listing_and_is_noted(crawl, server):
    server.overstated = 5
    report = crawl(BIORXIV)
    assert report.fetched == 18
    assert "announced 13 rows and served 8" in report.notes[0]


@pytest.mark.parametrize("source", [ARXIV, BIORXIV])
def test_later_dates_fetch_only_the_new_papers(crawl, server, source):
    crawl(source)
    before = {request.target for request in server.requests}
    ((name, settings),) = source.items()
    server.requests.clear()
    assert crawl({name: settings | {"until": "2018-04"}}).fetched == 24
    assert not before & {request.target for request in server.requests}
    assert len(server.requests) <= 6 + 2


def test_a_failed_html_is_not_replaced_by_the_pdf_but_retried_on_the_next_run(crawl, server, library):
    server.fail(f"/html/{library.arxiv[1]}", Reply("", 503), 16)
    first = crawl(ARXIV)
    assert list(first.failed) == [library.arxiv[1]]
    assert first.next_attempt() != first.attempt
    second = crawl(ARXIV, first.next_attempt())
    assert second.next_attempt() == second.attempt  # or every run would train everything again
    assert "--force" in str(second)
    assert crawl(ARXIV).fetched == 18
    assert crawl.rows[library.arxiv[1]]["source"] == "arxiv html"


def test_a_pdf_that_arxiv_cannot_make_is_unavailable_and_asked_for_again_when_due(crawl, server, library):
    server.fail(f"/pdf/{library.arxiv[4]}", Reply("<h1>file unavailable</h1>", 500))
    assert [crawl(ARXIV).fetched, crawl(ARXIV).fetched, crawl(ARXIV, recheck_days=0).fetched] == [17, 17, 18]
    assert len(server.asked(f"/html/{library.arxiv[0]}")) == 1


@pytest.mark.parametrize(
    ("pattern", "reply", "message"),
    [
        ("/html/180[23]", Reply("", 503), "5 downloads in a row"),
        (r"/html/.*[15]v1", Reply("", 503), "Too many downloads failed"),
        ("/(html|pdf)/180[23]", NOT_FOUND, "Too much is unavailable"),
        ("/html/180[23]", Reply("", 429), "keeps throttling"),
        ("/html/1802", Reply("", 403), "blocked"),
        ("/html/1802", Reply("<html><title>Just a moment...</title></html>"), "blocked"),
    ],
)
def test_many_losses_or_a_block_stop_the_crawl_with_its_report(crawl, server, pattern, reply, message):
    server.fail(pattern, reply, 999)
    with pytest.raises(CitelensError, match=rf"(?s){message}.*18 listed"):
        crawl(ARXIV, attempts=2)
    assert not crawl.out.exists()


@pytest.mark.parametrize("text", ["jats", "html"])
def test_biorxiv_gives_version_1_of_the_categories_asked_for(crawl, library, text):
    crawl({"biorxiv": PERIOD | {"categories": ["Biochemistry", "plant_biology"], "text": text}})
    papers = corpus_of(crawl.out)
    assert list(papers.index) == [doi for row, doi in enumerate(library.dois[:18]) if row % 3 < 2]
    assert "Revised" not in set(papers.title)
    # The fake JATS has authors and no abstract, and the fake web page has neither.
    authors = ["Synthetic Author"] if text == "jats" else ["Author, S.", "Other, A. N."]
    assert list(papers.authors.iloc[0]) == authors
    assert papers.abstract.iloc[0] == library.papers[0].abstract


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("BackgroundCells move.\n\nRESULTSWe saw TGF-{beta} rise.", "Cells move. We saw TGF-β rise."),
        ("Key PointsO_LIOne.\nC_LIO_LITwo {Delta}.\nC_LI", "One. Two Δ."),
        ("It is TO_SCPLOWOOLC_SCPLOW.\n\nGraphical abstract\n\nO_FIG x M_FIG y C_FIG", "It is TOOL."),
        ("Results of {kind} tests. METHODS vary.", "Results of {kind} tests. METHODS vary."),
    ],
)
def test_biorxivs_markup_is_removed(marked, plain):
    assert plain_text(marked) == plain


@pytest.mark.parametrize(
    "source",
    [
        {"biorxiv": PERIOD | {"categories": "botany"}},
        {"arxiv": PERIOD | {"categories": "cs.XX"}},
        {"acl": {"venues": "acll"}},
    ],
)
def test_a_misspelt_category_or_venue_is_an_error(crawl, source):
    with pytest.raises(CitelensError, match=r"botany|check the categories|nearest is 'acl'"):
        crawl(source)


def test_local_archives_stand_in_for_the_site_but_only_at_version_1(crawl, server, library, tmp_path):
    (tmp_path / "meca").mkdir()
    (tmp_path / "meca/broken.meca").write_text("x")
    for name, (row, version) in enumerate([(0, 2), (1, 2), *((row, 1) for row in range(1, 30))]):
        with zipfile.ZipFile(tmp_path / f"meca/{name}.meca", "w") as archive:
            archive.writestr("content/a.xml", library.jats(row, version))
    report = crawl({"biorxiv": PERIOD | {"meca": tmp_path / "meca"}})
    assert (report.fetched, list(report.unavailable)) == (17, library.dois[:1])
    assert (crawl.out / "papers" / crawl.rows[library.dois[1]]["file"]).read_bytes() == library.jats(1)
    assert not server.asked("/content/")


def test_the_anthology_is_read_in_both_schemas_and_gives_first_revisions(crawl, server, library, tmp_path):
    server.fail(library.acl[73], Reply(library.typeset(0, "pdf")))  # its checksum gives it away
    report = crawl({"acl": {"since": 2019, "until": 2020, "venues": "ACL"}})
    assert set(crawl.rows) == set(library.acl[72:216])
    assert "0123abc" in report.notes[0]
    for row, date in ((72, "2019"), (73, "2019"), (144, "2020-07"), (145, "2020-07")):
        paper = crawl.rows[library.acl[row]]
        assert (paper["date"], paper["title"]) == (date, library.papers[row].title)
        assert (crawl.out / "papers" / paper["file"]).read_bytes() == library.typeset(row, "pdf")
    assert list(crawl({"acl": {"until": 2018}}).unavailable) == ["W18-0304"]
    paper = crawl.rows[library.acl[0]]
    assert (paper["date"], paper["abstract"]) == ("2018-06", "One paragraph. Another.")
    assert not list(tmp_path.rglob("escaped.xml"))


def test_anthology_ids():
    parts = [
        ("2020.acl", "main", "447"),
        ("P19", "1", "1"),
        ("W19", "1", "2"),
        ("D19", "1", "7"),
        ("D19", "51", "7"),
    ]
    assert [paper_id(*numbers) for numbers in parts] == [
        "2020.acl-main.447",
        "P19-1001",
        "W19-0102",
        "D19-1007",
        "D19-5107",
    ]
