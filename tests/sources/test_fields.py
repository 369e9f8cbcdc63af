"""Test fetching a followed field from fakes of arXiv, Semantic Scholar and OpenAlex, without the workflow.

The `fetch` fixture runs one update and returns the paper records by id. `fetch.report` is its crawl report.
"""

import json
import time
from dataclasses import replace
from itertools import pairwise

import pytest
from fake.fields import Field, Work, s2_id, works_of
from fake.replies import Reply

from citelens.config.crawl import Crawl
from citelens.config.fields import Followed, normalize_field
from citelens.corpus.build import build_corpus
from citelens.corpus.staging import stage_folder
from citelens.corpus.view import Corpus
from citelens.errors import CitelensError
from citelens.sources.fields import texts
from citelens.sources.fields.checks import check_field
from citelens.sources.fields.crawl import RECORDS, crawl_field
from citelens.text.months import format_month, this_month

ROUTES = {
    "semantic_scholar": {"field": "arxiv:cs.CL", "service": "semantic_scholar"},
    "arxiv_at_openalex": {"field": "arxiv:cs.CL"},
    "openalex": {"field": "openalex:T10028"},
}
every_route = pytest.mark.parametrize("route", ROUTES)


def followed(route, **changes):
    return Followed(**{"since": format_month(this_month() - 60)} | ROUTES[route] | changes)


@pytest.fixture
def works(server, library, monkeypatch):
    monkeypatch.setenv("S2_API_KEY", "s2-key")
    server.field = Field(works_of(library, this_month()))
    server.field.oai_page = 100
    return server.field.works


@pytest.fixture
def fetch(server, works, tmp_path):
    def run(route, cache="downloads", crawl=None, on_page=len, **changes):
        server.requests.clear()
        field = followed(route, **{"listed_since": time.time(), "counted_since": time.time()} | changes)
        settings = Crawl(**server.settings(**crawl or {}))
        run.report = crawl_field(field, settings, tmp_path / cache, tmp_path / "field", on_page=on_page)
        records = map(json.loads, (tmp_path / "field" / RECORDS).read_text().splitlines())
        return {record["id"]: record for record in records}

    return run


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ("arXiv: cs.ir, CS.CL", "arxiv:cs.CL,cs.IR"),
        ("arxiv:cond-mat.str-el", "arxiv:cond-mat.str-el"),
        ("biorxiv:Plant_Biology", "biorxiv:plant biology"),
        ("openalex:https://openalex.org/t10028", "openalex:T10028"),
        ("openalex:  T4  phage", "openalex:T4 phage"),
    ],
)
def test_a_field_has_one_spelling(typed, field):
    assert normalize_field(typed) == field


@pytest.mark.parametrize("typed", ["cs.CL", "arxiv:", "pubmed:x", "arxiv:cs/CL", "openalex:T10028,S123456"])
def test_what_is_no_field_is_refused(typed):
    with pytest.raises(ValueError, match=r"Write it as|not both"):
        normalize_field(typed)


@every_route
def test_the_records_give_a_corpus_with_totals_links_and_author_ids(fetch, works, tmp_path, route):
    fetch(route, reference_pdfs=0)
    stage_folder(tmp_path / "field", tmp_path / "staged")
    build_corpus(tmp_path / "field", tmp_path / "staged", tmp_path / "corpus")
    corpus = Corpus.open(tmp_path / "corpus")
    papers = corpus.details("arxiv", "cited_by", "cited_by_date", "abstract", "author_ids").set_index("arxiv")
    assert papers.cited_by.to_dict() == {work.arxiv: work.cited_by for work in works}
    assert set(papers.cited_by_date) == {time.strftime("%Y-%m-%d", time.gmtime())}
    assert papers.abstract[works[7].arxiv] == works[7].abstract
    assert len(corpus.citations) == sum(len(set(work.references)) for work in works)
    assert len({ids[1] for ids in papers.author_ids}) == 2  # There are two people called Wei Wang.


@every_route
def test_an_update_gets_new_papers_and_totals_and_repeats_nothing_else(fetch, server, works, route):
    server.field.publish(works[:-10])
    fetch(route, reference_pdfs=0)
    works[0].cited_by += 5
    server.field.publish(works)
    updated = fetch(route, reference_pdfs=0)
    assert len(server.asked("from=|from_publication_date|resumptionToken")) == 1
    assert all(len(request.json["ids"]) <= 10 for request in server.asked("references"))
    assert updated[works[0].arxiv]["cited_by"] == works[0].cited_by
    assert updated == fetch(route, cache="fresh", reference_pdfs=0)
    assert updated == fetch(route, reference_pdfs=0, listed_since=0, counted_since=0)
    assert not server.requests


@every_route
def test_failures_and_interruptions_change_nothing(fetch, server, route):
    clean = fetch(route, cache="clean", reference_pdfs=3)
    server.failing_share = 0.2

    def interrupt(records):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetch(route, on_page=interrupt)
    server.fail("resumptionToken|cursor=\\d", Reply("", 503), 8)
    fetch(route, reference_pdfs=3)
    server.epoch += 1  # arXiv's token has expired by the next run.
    assert fetch(route, reference_pdfs=3) == clean
    assert not fetch.report.notes


@every_route
def test_a_first_index_has_the_newest_papers_and_no_totals(fetch, server, works, route):
    records = fetch(route, newest=6)
    assert set(records) == {work.arxiv for work in works[-6:]}
    assert not any(record["cited_by"] for record in records.values())
    assert fetch.report.fetched < fetch.report.listed
    assert len(server.requests) <= 3


def test_works_that_several_papers_cite_get_their_titles_once(fetch, server, works):
    server.field.cited = [
        Work(key, "1990-05-05", f"A {key} book", venue="Press") for key in ("common", "rare")
    ]
    server.field.publish(works)
    works[0].references = [("common", "", None), ("rare", "", None)]
    works[1].references = [("common", "", None)]
    for _ in range(2):
        common, rare = fetch("openalex", reference_pdfs=0)[works[0].arxiv]["references"]
        assert (common["title"], common["venue"], list(rare)) == ("A common book", "Press", ["ids"])
    assert not server.asked("filter=openalex.*primary_location")


def test_cut_and_overstated_reference_lists_cost_few_requests(fetch, server, works):
    server.nested_cap, server.overstated = 500, 3
    records = fetch("semantic_scholar", reference_pdfs=0)
    for work in works:
        cited = [reference["ids"] for reference in records[work.arxiv]["references"]]
        assert cited == [[f"s2:{s2_id(key)}"] for key, _, _ in work.references]
    assert len(server.asked("references")) <= 3 + sum(len(work.references) for work in works) / 400


@pytest.mark.parametrize("route", ["semantic_scholar", "arxiv_at_openalex"])
def test_the_newest_papers_get_references_from_their_pdfs_until_the_service_has_them(
    fetch, server, works, route
):
    lagging, bucketed, withdrawn, old = works[-1], works[-2], works[-3], works[100]
    for work in (lagging, bucketed, withdrawn, old):
        work.is_indexed = False
    lagging.in_bucket, withdrawn.pdf = False, None
    records = fetch(route)
    for work in (lagging, bucketed):
        assert [cited["title"] for cited in records[work.arxiv]["references"]] == [
            t for _, t, _ in work.references
        ]
        assert not {"cited_by", "sections"} & set(records[work.arxiv])
    assert not {"references", "reference_count"} & {*records[withdrawn.arxiv], *records[old.arxiv]}
    assert {request.path for request in server.asked("^/arxiv/")} == {
        f"/pdf/{w.arxiv}v1" for w in (lagging, withdrawn)
    }
    lagging.is_indexed = True
    assert all(cited["ids"] for cited in fetch(route)[lagging.arxiv]["references"])
    assert not server.asked("pdf")


def test_slow_pdfs_are_left_to_the_next_update(fetch, server, works, tmp_path, monkeypatch):
    monkeypatch.setattr(texts, "REFERENCE_SECONDS", 0)
    monkeypatch.setattr(texts, "FILES_PER_BATCH", 1)
    works[-1].is_indexed = works[-2].is_indexed = False

    def n_read(**changes):
        records = fetch("semantic_scholar", **changes)
        return sum("references" in records[work.arxiv] for work in works[-2:])

    assert [n_read(), n_read(listed_since=0), n_read()] == [1, 1, 2]
    assert not list(tmp_path.rglob("*.pdf"))


def test_full_texts_come_in_parallel_from_the_bucket_and_may_be_dropped(fetch, server, works, tmp_path):
    old, *others = [works[100], *works[-9:]]
    old.in_bucket = others[-1].in_bucket = False
    revised = replace(others[0], revised=time.strftime("%Y-%m-%d"), abstract="Accepted.")
    server.field.publish([old, revised, *others[1:]])
    server.fail("arxiv_bucket", lambda request, correct: correct._replace(delay=0.3), 8)
    records = fetch("semantic_scholar", full_text=True, keep_texts=False)
    arrivals = [request.at for request in server.asked("arxiv_bucket")]
    assert min(later - earlier for earlier, later in pairwise(arrivals[:8])) < 0.3
    assert [request.path for request in server.asked("^/arxiv/")] == [f"/pdf/{others[-1].arxiv}v1"]
    assert {name for name, record in records.items() if record.get("sections")} == {w.arxiv for w in others}
    assert (records[revised.arxiv]["version"], records[revised.arxiv]["abstract"]) == (1, others[0].abstract)
    assert not list(tmp_path.rglob("*.pdf"))
    assert fetch("semantic_scholar", full_text=True, keep_texts=False) == records
    assert not server.asked("pdf")


def test_a_spent_budget_leaves_the_newest_papers_and_the_next_day_goes_on(fetch, server, works):
    server.field.budget[False] = 20
    partial = fetch("openalex", field="openalex:word, vectors", reference_pdfs=0)
    assert works[-1].arxiv in partial
    assert works[0].arxiv not in partial
    assert "OPENALEX_API_KEY" in fetch.report.notes[0]
    assert "title_and_abstract.search:word vectors," in server.requests[0].query["filter"]
    server.field.budget[False] = 1000
    assert len(fetch("openalex", field="openalex:word, vectors", reference_pdfs=0)) == len(works)


def test_without_the_citation_service_the_totals_stay_as_they_were(fetch, works, monkeypatch):
    before = fetch("semantic_scholar", reference_pdfs=0)
    monkeypatch.delenv("S2_API_KEY")
    assert fetch("semantic_scholar", reference_pdfs=0) == before
    assert "S2_API_KEY" in fetch.report.notes[0]


def test_a_later_publication_tells_nothing_of_a_preprint(fetch, server, works):
    works[0].doi, works[0].venue = "10.1038/later", "Nature"
    record = fetch("arxiv_at_openalex", reference_pdfs=0)[works[0].arxiv]
    assert (record["cited_by"], record.get("doi"), record.get("venue")) == (works[0].cited_by, None, None)

    def merged(request, correct):
        for work in correct.body["results"]:
            work["locations"] = [{"landing_page_url": "https://doi.org/10.1101/2025.03.04.123456"}]
        return correct

    server.field.publish([replace(works[-1], doi="10.1038/later", venue="Nature", arxiv=None)])
    server.fail("openalex", merged)
    (record,) = fetch("openalex", field="biorxiv:neuroscience", since="2025-01").values()
    assert (record["doi"], record["venue"], record["month"]) == (
        "10.1101/2025.03.04.123456",
        "bioRxiv",
        "2025-03",
    )


def test_a_work_that_was_merged_into_another_paper_is_not_used(fetch, server, works):
    def retitled(request, correct):
        for work in correct.body["results"]:
            work["title"] = "Something altogether different"
        return correct

    server.fail("openalex", retitled, 99)
    assert not any("cited_by" in record for record in fetch("arxiv_at_openalex", reference_pdfs=0).values())


@pytest.mark.parametrize(
    ("route", "changes", "variable", "message"),
    [
        ("semantic_scholar", {}, "S2_API_KEY", "refuses the key in S2_API_KEY"),
        ("openalex", {}, "OPENALEX_API_KEY", "refuses the key in OPENALEX_API_KEY"),
        ("semantic_scholar", {"field": "arxiv:cs.XX"}, "UNUSED", "no category 'cs.XX'"),
        ("openalex", {"field": "openalex:nothing"}, "UNUSED", "OpenAlex has no work"),
    ],
)
def test_a_wrong_key_or_field_shows_in_two_requests(
    server, works, monkeypatch, route, changes, variable, message
):
    settings = Crawl(**server.settings())
    assert check_field(followed(route), settings) in (None, len(works))
    server.requests.clear()
    monkeypatch.setenv(variable, "wrong")
    with pytest.raises(CitelensError, match=message):
        check_field(followed(route, **changes), settings)
    assert len(server.requests) <= 2
