"""Test downloading Wikipedia and the label sets from the fake server."""

import pytest

from citelens.config.crawl import Crawl
from citelens.config.facets import Labels
from citelens.similarity.labels import read_contexts, read_headings
from citelens.sources import wikipedia
from citelens.sources.label_sets import fetch_label_set


def test_wikipedia_is_downloaded_only_as_far_as_the_cap_and_only_once(server, tmp_path, monkeypatch):
    monkeypatch.setattr(wikipedia, "BLOCK_BYTES", 256)
    server.fail("bz2", "cut", 2)

    def fetch(words):
        wikipedia.fetch_wikipedia(words, Crawl(**server.settings()), tmp_path / "cache", tmp_path / "text")
        return (tmp_path / "text").read_text().split()

    assert fetch(6) == ["p2p9", "graph", "w0", "model", "p2p9", "graph"]
    assert not server.asked("p10p17")
    assert len(fetch(10**6)) == 2 * 200 * 4
    ranges = [(request.target, request.headers["Range"]) for request in server.answered]
    assert len(ranges) == len(set(ranges)) > 6


@pytest.mark.parametrize(("name", "facets"), [("teufel", [0, 1, 2]), ("clscisumm", [0, 2]), ("scicite", [1])])
def test_a_downloaded_label_set_can_be_read(server, tmp_path, name, facets):
    server.fail(".", lambda _, correct: correct._replace(body=correct.body[:-60]))
    for _ in range(2):
        fetch_label_set(name, Crawl(**server.settings()), tmp_path / "cache", tmp_path / name)
    assert [facet for _, facet in read_contexts(Labels(**{name: tmp_path / name}))] == facets
    assert len(server.requests) == 2


def test_the_downloaded_headings_can_be_read(server, tmp_path):
    fetch_label_set("nlm", Crawl(**server.settings()), tmp_path / "cache", tmp_path / "nlm")
    assert read_headings(tmp_path / "nlm") == {"introduction": 0, "methods": 1, "results": 2}
