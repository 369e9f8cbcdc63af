"""The published presets, shrunk, from crawl to report against the fake services."""

import os
import random
import re
import signal
import subprocess
import time
from collections import Counter

import pandas as pd
import pytest
import yaml
from commands import BIN, call, environment
from fake.replies import Reply
from snakemake.utils import update_config

from citelens.workflow.bundle import WORKFLOW
from citelens.workflow.launch import read_config

PRESETS = WORKFLOW / "config/presets"
PERIOD = {"since": "2018-01", "until": "2019-12"}
SHRUNK = {"cl": {"arxiv": PERIOD}, "bio": {"biorxiv": PERIOD}, "acl": {"acl": {"until": 2019}}}
CLASSIFIER = {"dimension": 8, "buckets": 100, "folds": 2}


def shrink(root, server, corpora, checkpoint=None, **crawl):
    config = {
        "threads": 1,
        "corpora": corpora,
        "crawl": server.settings(**crawl),
        "forecast": {
            "methods": ["hier_first_mean"] if checkpoint else ["tfidf"],
            "subsets": 2,
            "seeds": 0,
            "schedule": "warm",
            "neural": {
                "checkpoint": str(checkpoint),
                "chunk_tokens": 32,
                "overlap": 4,
                "epochs": 1,
                "rate": 1e-3,
            },
        },
        "facets": {
            "rankers": ["facet_text"],
            "protocols": "sampled",
            "wikipedia_words": 500,
            "word_vectors": {"dimension": 8, "buckets": 0, "epochs": 1},
            "section_classifier": CLASSIFIER,
            "context_classifier": CLASSIFIER,
        },
    }
    (root / "small.yaml").write_text(yaml.safe_dump(config))


def test_the_paper_preset_is_the_three_others():
    merged = {}
    for name in ("full", "cl", "bio", "acl"):
        update_config(merged, read_config(PRESETS / f"{name}.yaml"))
    assert read_config(PRESETS / "paper.yaml") == merged


def test_a_dry_run_lists_the_published_jobs_without_a_request(tmp_path, server):
    (tmp_path / "urls.yaml").write_text(yaml.safe_dump({"crawl": server.settings(contact=None)}))
    output = call(
        "citelens", "run", "--preset", "paper", "--", "--dry-run", "--configfile", "urls.yaml", cwd=tmp_path
    )
    jobs = {name: int(count) for name, count in re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE)}
    assert (jobs["fetch_papers"], jobs["backtest"]) == (3, 2 * (8 * 3 * 13 + 1))
    assert not server.requests


@pytest.mark.slow
def test_all_three_presets_run_from_crawl_to_report_with_snakemake(tmp_path, server, monkeypatch):
    monkeypatch.setenv("S2_API_KEY", key := "sk-4711-secret")
    shrink(tmp_path, server, SHRUNK, interval=0.003)
    options = ["--snakefile", WORKFLOW / "Snakefile", "--configfile", PRESETS / "paper.yaml", "small.yaml"]
    output = call("snakemake", "all", "--cores", "8", "--resources", "gpu=1", *options, cwd=tmp_path)
    results = tmp_path / "results"
    assert "[cl] arXiv: 144 listed, 143 fetched, 1 unavailable, 0 failed" in output[-1500:]
    assert list(pd.read_csv(results / "report/forecast.csv").corpus) == ["cl", "bio"]
    assert list(pd.read_csv(results / "report/eccp.csv").ndcg_published) == [0.51]
    page = (results / "report/index.html").read_text()
    for said in (
        "The texts are ar5iv",
        "500 words of Wikipedia",
        "teufel, clscisumm",
        "from Semantic Scholar",
    ):
        assert said in page
    assert server.shortest_gap() >= 0.003
    assert server.asked("paper/batch")[0].headers["x-api-key"] == key
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(key.encode() in content for content in [output.encode(), *written])


@pytest.mark.slow
def test_the_next_run_retries_a_failure_and_the_one_after_does_nothing(tmp_path, server, library, checkpoint):
    shrink(tmp_path, server, {"cl": SHRUNK["cl"] | {"citation_service": "openalex"}}, checkpoint)
    server.fail(f"/html/{library.arxiv[20]}", Reply("", 503), 8)
    run = ["citelens", "run", "--preset", "cl", "--"]
    assert "1 failed (the next run retries)" in call(
        *run, "crawl", "--configfile", "small.yaml", cwd=tmp_path
    )
    assert "143 fetched, 1 unavailable, 0 failed" in call(*run, "--configfile", "small.yaml", cwd=tmp_path)
    assert list(pd.read_csv(tmp_path / "results/report/forecast.csv").rho_published) == [42.6]
    other_patience = ["--config", "crawl={timeout: 5}"]
    assert "Nothing to be done" in call(*run, "--configfile", "small.yaml", *other_patience, cwd=tmp_path)


@pytest.mark.parametrize("seed", range(int(os.environ.get("CITELENS_KILL_TRIALS", 1))))
@pytest.mark.slow
def test_faults_and_kills_change_nothing_and_repeat_no_download(tmp_path, server, seed):
    period = {"since": "2018-01", "until": "2018-08"}
    corpora = {
        "cl": {"arxiv": period | {"categories": "cs.CL"}},
        "bio": {"biorxiv": period, "citation_service": "openalex"},
    }
    shrink(tmp_path, server, corpora, interval=0.004, attempts=12)

    def run(out):
        return ["run", "--out", out, "--", "parse", "--configfile", "small.yaml"]

    call("citelens", *run("clean"), cwd=tmp_path)
    needed = len(server.requests)
    server.requests, server.answered, server.failing_share = [], [], 0.2
    server.random.seed(seed)
    in_flight = []
    for moment in sorted(random.Random(seed).sample(range(1, needed - 5), 3)):
        options = {"stderr": subprocess.DEVNULL, "start_new_session": True}
        with subprocess.Popen(
            [BIN / "citelens", *run("hard")], cwd=tmp_path, env=environment(), **options
        ) as child:
            while len(server.requests) < moment and child.poll() is None:
                time.sleep(0.002)
            os.killpg(child.pid, signal.SIGKILL)
        assert child.returncode == -signal.SIGKILL
        time.sleep(0.2)
        in_flight += {request.service: request.target for request in server.requests[-4:]}.values()
    call("citelens", *run("hard"), cwd=tmp_path)

    tables = sorted((tmp_path / "clean").glob("*/corpus/*"))
    assert len(tables) == 2 * 7
    for clean in tables:
        assert (tmp_path / "hard" / clean.relative_to(tmp_path / "clean")).read_bytes() == clean.read_bytes()
    answers = Counter((request.target, str(request.json)) for request in server.answered)
    assert {target for (target, _), count in answers.items() if count > 1} <= set(in_flight)
    assert len(server.requests) > 1.1 * len(server.answered)
    assert server.shortest_gap() >= 0.004
