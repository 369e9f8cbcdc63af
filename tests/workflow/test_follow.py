"""Test `citelens follow` and `citelens update` against the fake services. One test runs the real workflow."""

import json
import shutil

import pytest
import yaml
from commands import call
from fake.fields import Field, works_of
from tiny_encoder import save_tiny_encoder
from typer.testing import CliRunner

from citelens import Lens
from citelens.cli import app
from citelens.config.crawl import CONFIGS
from citelens.errors import CitelensError
from citelens.text.months import this_month
from citelens.workflow import following, updating
from citelens.workflow.ownership import write_record


@pytest.fixture
def follow(server, library, tmp_path, monkeypatch):
    """Run the command in this process, in an empty folder, with every service at the fake server."""
    server.field = Field(works_of(library, this_month()))
    monkeypatch.chdir(tmp_path)
    config = {
        "crawl": server.settings(contact=None),
        "embedding": {"model": str(save_tiny_encoder(tmp_path / "m"))},
    }
    (tmp_path / "fake.yaml").write_text(yaml.safe_dump(config))
    return lambda *words: CliRunner().invoke(app, ["follow", *words, "--", "--configfile", "fake.yaml"])


def test_a_dry_run_asks_and_writes_nothing(follow, server, tmp_path):
    result = follow("arxiv:cs.CL", "--full-text", "--dry-run")
    assert result.exit_code == 0
    for said in ("S2_API_KEY", "Requests  Minutes  Disk MB", "Fetch and read all PDFs", "In all"):
        assert said in result.output
    assert not server.requests
    assert not (tmp_path / "results").exists()


def test_a_missing_contact_or_a_wrong_key_stops_before_any_job(follow, tmp_path, monkeypatch):
    assert "CITELENS_CONTACT" in follow("openalex:word", "vectors").output
    monkeypatch.setenv("S2_API_KEY", "wrong")
    result = follow("arxiv:cs.CL", "--contact", "me@example.org")
    assert result.exit_code == 1
    assert "refuses the key" in result.output
    assert not (tmp_path / "results").exists()


def test_the_newest_papers_come_first_and_an_update_needs_no_options(follow, server, tmp_path, monkeypatch):
    monkeypatch.setenv("S2_API_KEY", "s2-key")
    monkeypatch.setattr(following, "FIRST_INDEX_PAPERS", 12)
    works = server.field.works
    server.field.publish(works[:-3])
    run_targets = following.run_targets

    def stop_after_first_index(*arguments, **options):
        run_targets(*arguments, **options)
        raise CitelensError("Stopped.")

    monkeypatch.setattr(following, "run_targets", stop_after_first_index)
    output = follow("arxiv:cs.CL", "--contact", "me@example.org").output
    assert "The newest 12 papers are in." in output
    lens = Lens("results")
    assert lens.find(works[-5].title).paper_id[0] == works[-5].arxiv
    assert len(lens.results_store.papers) == 12
    assert (
        json.loads((tmp_path / "results/arxiv-cs.CL/crawl/ahead.json").read_text())["fetched"]
        == len(works) - 3
    )

    server.field.publish(works)
    server.requests.clear()
    assert call("citelens", "update", cwd=tmp_path) == ""
    assert sum(len(request.json["ids"]) for request in server.asked("references")) == 3
    assert lens.digest().score.notna().all()  # Which model gives them is decided by its held-out accuracy.
    assert lens.results_store.corpus.details("cited_by").cited_by.notna().all()
    assert set(lens.track_record(papers=True).paper_id) == {work.arxiv for work in works[-18:]}


def test_an_update_keeps_each_corpus_settings_and_goes_on_after_a_failure(tmp_path, monkeypatch):
    results = tmp_path / "results"
    (tmp_path / "library.bib").touch()
    for name, source in (("gone", "unplugged"), ("library", "library.bib")):
        (results / name / "corpus").mkdir(parents=True)
        (results / name / "corpus/summary.json").touch()
        write_record(results / name, {"kind": "sources", "sources": [{"folder": str(tmp_path / source)}]})
    (results / CONFIGS).mkdir(parents=True)
    for name, threads in (("library", 3), ("other", 5)):
        saved = {"corpora": {name: {}}, "threads": threads, "recompute": ["index"]}
        (results / CONFIGS / f"{name}.yaml").write_text(yaml.safe_dump(saved))
    configs = []
    monkeypatch.setattr(updating, "run_targets", lambda config, *_, **__: configs.append(config))
    monkeypatch.setattr(updating, "append_track_record", lambda *_: 0)
    result = CliRunner().invoke(app, ["update", "--results", str(results)])
    assert result.exit_code == 1
    assert "unplugged cannot be found, so nothing was changed" in result.output
    (config,) = configs
    assert (config.threads, config.recompute) == (3, [])
    assert config.corpora["library"].sources == [tmp_path / "library.bib"]
    shutil.rmtree(results)
    assert "citelens follow FIELD" in CliRunner().invoke(app, ["update", "--results", str(results)]).output
