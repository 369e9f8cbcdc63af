"""Test fetching citations from fakes of Semantic Scholar and OpenAlex.

The `fetch` fixture runs a crawl and returns each paper's number of distinct citing papers.
"""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from builders import make_corpus, paper
from fake.replies import Reply

from citelens.config.crawl import Crawl
from citelens.corpus.build import build_corpus, open_catalogue
from citelens.corpus.view import Corpus
from citelens.errors import CitelensError
from citelens.forecast.subsets import final_labels, make_subset
from citelens.sources.citations.crawl import crawl_citations
from citelens.text.months import parse_month

both_services = pytest.mark.parametrize("service", ["semantic_scholar", "openalex"])
BUDGET = {"error": "Rate limit exceeded", "message": "Insufficient budget. Resets at midnight UTC."}


def citers(count, name="c"):
    return [
        ({"DOI": f"10.5555/{name}{n}"}, str(date(2019, 1, 2) + timedelta(n % 300)), 0) for n in range(count)
    ]


@pytest.fixture
def fetch(server, tmp_path):
    def run(service, counts=None, papers=None, **settings):
        if counts:
            server.works = {
                f"doi:10.1/{n}": (f"W{n}", citers(count, f"{n}c")) for n, count in enumerate(counts)
            }
        papers = papers or [{"paper_id": name[4:], "month": "2019-01", "year": 2019} for name in server.works]
        config, out = Crawl(**server.settings(**settings)), tmp_path / "citations.parquet"
        run.report = crawl_citations(papers, service, config, tmp_path / "downloads", out)
        run.report.write(out.with_suffix(".json"))
        table = pd.read_parquet(out).assign(citing=lambda table: table.citing_ids.str[0])
        return (
            table.groupby("cited_id")
            .citing.nunique()
            .reindex([p["paper_id"] for p in papers], fill_value=0)
            .tolist()
        )

    return run


@both_services
def test_an_unknown_paper_has_no_label_and_a_year_is_not_january(fetch, server, library, tmp_path, service):
    january = {"DOI": "10.5555/january"}, "2019-01-01", 2019
    server.works[f"arxiv:{library.arxiv[8]}"] = "W8000", [january, ({}, None, 2019), ({}, "2019-02-01", 2019)]
    ids = [f"arXiv:{name}v2" for name in library.arxiv[:90]]
    make_corpus(tmp_path, [paper(name, None) for name in ids], citations_csv=f"citing,cited\nx,{ids[9]}")
    folders = tmp_path / "papers", tmp_path / "staged"
    fetch(service, papers=open_catalogue(*folders).papers)
    build_corpus(*folders, tmp_path / "corpus", fetched=tmp_path / "citations.parquet")
    corpus = Corpus.open(tmp_path / "corpus")
    assert list(fetch.report.unavailable) == [ids[9]]
    assert 9 not in make_subset(corpus, parse_month("2018-02"), 60, "no_complement").test
    assert set(range(84)) - set(make_subset(corpus, parse_month("2019-03"), 60, "complement").train) == {9}
    assert final_labels(corpus)[8] == np.log1p(1)
    assert (corpus.citations.cited == 8).sum() == 3
    months = [parse_month(record.month) for record in library.papers]
    assert final_labels(corpus)[2] == np.log1p(sum(months[r] - months[2] <= 12 for r in library.citers[2]))
    assert set(corpus.citations.citing[corpus.citations.cited == 2]) > {
        r for r in library.citers[2] if r < 90
    }


def test_many_papers_take_few_requests_and_a_second_run_none(fetch, server):
    counts = [n % 30 for n in range(1200)]
    assert fetch("semantic_scholar", counts) == counts
    assert len(server.requests) == 3 + 3
    assert fetch("semantic_scholar") == counts
    assert len(server.requests) == 6


@pytest.mark.parametrize("cap", [0, 120])
def test_truncated_batches_are_completed(fetch, server, cap):
    server.nested_cap = cap
    assert fetch("semantic_scholar", [50] * 8 + [1500]) == [50] * 8 + [1500]


def test_more_than_9999_citations_are_reached_by_date(fetch, server):
    assert fetch("semantic_scholar", [21_000, 9999]) == [21_000, 9999]
    assert len(server.requests) < 80


@pytest.mark.parametrize(
    "reply", [Reply({"error": "Response would exceed maximum size"}, 400), Reply("", 504)]
)
def test_too_large_a_batch_is_halved(fetch, server, reply):
    server.fail(
        r"citations\.", lambda request, correct: reply if len(request.json["ids"]) > 2 else correct, 99
    )
    assert fetch("semantic_scholar", [3] * 8) == [3] * 8
    assert not server.asked("/citations")


@pytest.mark.parametrize(
    ("service", "pattern", "reply"),
    [
        ("semantic_scholar", "batch", Reply({"error": "Internal error"})),
        ("semantic_scholar", "offset=1000", Reply({"error": "Internal error"})),
        ("semantic_scholar", "offset=1000", Reply({"offset": 1000, "next": 2000, "data": []})),
        ("semantic_scholar", "offset=1000", Reply({"offset": 1000, "data": []})),
        ("openalex", "cursor=100$", Reply({"error": "Internal error", "message": ""})),
        ("openalex", "cursor=100$", Reply({"meta": {"count": 1500, "next_cursor": "200"}, "results": []})),
        ("openalex", "cursor=100$", Reply({"meta": {"count": 1500, "next_cursor": None}, "results": []})),
    ],
)
def test_a_wrong_reply_with_status_200_loses_nothing(fetch, server, service, pattern, reply):
    server.fail(pattern, reply, 2)
    assert fetch(service, [1500]) == [1500]
    assert server.injected[0].remaining == 0


@both_services
def test_short_pages_and_an_overstated_total(fetch, server, service):
    server.page_size, server.overstated = 70, 2
    assert fetch(service, [1100, 5, 0]) == [1100, 5, 0]
    assert fetch.report.fetched == 3


def test_a_paper_whose_citations_are_mostly_withheld_has_no_label(fetch, server):
    server.overstated = 40
    fetch("semantic_scholar", [100, 100, 0])
    assert fetch.report.unavailable == {"10.1/2": "only 0 of its 40 citations are served"}


@both_services
def test_a_preprint_and_its_publication_count_together_but_a_shared_doi_does_not(fetch, server, service):
    server.works = {f"doi:10.1/{n}": (f"W{n}", citers(count)) for n, count in enumerate([3, 5, 1, 2, 90])}
    dated = {"month": "2019-01", "year": 2019}
    papers = [
        {"paper_id": f"10.1/{preprint}", "published": f"10.1/{other}"} | dated
        for preprint, other in ("01", "24", "34")
    ]
    assert fetch(service, papers=papers) == [5, 1, 2]


def test_a_batch_of_only_unknown_ids_is_no_failure(fetch, server):
    with pytest.raises(CitelensError, match=r"(?s)unknown to the service.*1 unavailable, 0 failed"):
        fetch("semantic_scholar", papers=[{"paper_id": "10.9/x", "month": None, "year": None}])
    assert len(server.requests) == 1


def test_a_merged_work_is_found_with_the_citers_of_its_old_id(fetch, server):
    server.merged = {"W1"}
    assert fetch("openalex", [2, 7, 4]) == [2, 7, 4]


def test_an_arxiv_paper_is_found_after_its_publication_unless_it_was_misfiled(fetch, server):
    server.works = {f"arxiv:1901.0000{n}": (f"W{n}", citers(n + 2, f"{n}c")) for n in range(3)}
    server.merged = {"W1", "W2"}
    server.titles = {"W1": "Parsing Graphs Quickly: An Extended Study", "W2": "Soil Nitrogen in Winter"}
    dated = {"month": "2019-01", "year": 2019, "title": "Parsing graphs with little data"}
    assert fetch("openalex", papers=[{"paper_id": name[6:]} | dated for name in server.works]) == [2, 3, 0]
    assert fetch.report.unavailable == {"1901.00002": "the service files it as 'Soil Nitrogen in Winter'"}


def test_a_doi_that_a_filter_cannot_hold_is_looked_up_alone(fetch, server):
    server.works = {"doi:10.1/a,b": ("W1", citers(3))}
    assert fetch("openalex") == [3]


def test_lists_that_are_one_short_of_their_counts_cost_no_more_requests(fetch, server):
    server.overstated = 1
    counts = [n % 30 for n in range(400)]
    assert fetch("semantic_scholar", counts) == counts
    assert len(server.requests) == 2


def test_a_short_list_at_the_end_of_a_truncated_batch_is_not_believed(fetch, server):
    server.nested_cap = 5
    assert fetch("semantic_scholar", [2] * 6) == [2] * 6


def test_a_spent_budget_stops_and_the_next_day_goes_on_from_the_same_page(fetch, server):
    server.fail("cursor=300$", Reply(BUDGET, 429, (("Retry-After", "60000"),)))
    with pytest.raises(
        CitelensError, match=r"budget at OpenAlex is spent\. Run again after .* UTC.*OPENALEX_API_KEY"
    ):
        fetch("openalex", [250, 250])
    assert fetch("openalex") == [250, 250]
    assert len(server.answered) == len({request.target for request in server.answered})


def test_a_plan_upgrade_is_not_retried(fetch, server):
    server.fail("openalex", Reply({"error": "Plan upgrade required"}, 429))
    with pytest.raises(CitelensError, match="plan"):
        fetch("openalex", [1])
    assert len(server.requests) == 1


def test_a_failed_paper_has_no_label_until_the_next_run(fetch, server):
    server.fail("W0/citations", Reply("", 500), 8)
    assert fetch("semantic_scholar", [1001, 1]) == [0, 1]
    assert list(fetch.report.failed) == ["10.1/0"]
    assert fetch("semantic_scholar") == [1001, 1]
