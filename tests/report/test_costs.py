"""Checks the cost table after cache hits. The clock moves only when the work under test moves it."""

import time
from types import SimpleNamespace

import numpy as np
import pytest
from builders import forecast_job, forecaster

from citelens.config.forecast import Forecast
from citelens.config.root import validate
from citelens.corpus.view import Corpus
from citelens.forecast import tfidf
from citelens.forecast.fused import fitting
from citelens.forecast.fused.backtest import backtest as fused_backtest
from citelens.forecast.neural import training_loop
from citelens.forecast.subsets import make_subset
from citelens.forecast.terms import hash_papers
from citelens.io.cache import Cache
from citelens.io.progress import log
from citelens.io.ragged import write_cached_ragged
from citelens.parsing import cache
from citelens.parsing.jsonl import ParseResult
from citelens.plugins import load_methods
from citelens.report.costs import cost_table, forecaster_jobs, ranker_jobs
from citelens.text.months import parse_month
from citelens.workflow import job as jobs

CONFIG = Forecast(schedule="warm", tfidf={"penalty": [1, 2]})  # It plans the jobs that the tests run.


class Workflow:
    """Runs jobs and writes their benchmark files, as Snakemake does."""

    def __init__(self, results, monkeypatch):
        self.results, self.seconds = results, 0
        monkeypatch.setattr(time, "perf_counter", lambda: self.seconds)
        monkeypatch.setattr(time, "process_time", lambda: 2 * self.seconds)
        monkeypatch.setattr(jobs, "gc", SimpleNamespace(set_threshold=lambda *_: None, freeze=lambda: None))
        monkeypatch.setenv("RAYON_NUM_THREADS", "1")
        for name in ("handlers", "propagate", "level"):
            monkeypatch.setattr(log, name, getattr(log, name))

    def taking_a_minute(self, function):
        def slow(*arguments):
            self.seconds += 60
            return function(*arguments)

        return slow

    def run(self, name, work):
        """Return how many minutes the job itself took."""
        log_file, benchmark = self.results / f"logs/c/{name}.log", self.results / f"benchmarks/c/{name}.tsv"
        for file in (log_file, benchmark):
            file.parent.mkdir(parents=True, exist_ok=True)
        rule = {"rule": name, "wildcards": [], "threads": 1, "resources": {}, "params": {}, "log": [log_file]}
        start = self.seconds
        with jobs.job(SimpleNamespace(**rule, config={"results": self.results}, input={}, output={})):
            work()
        took = self.seconds - start
        benchmark.write_text(f"s\tcpu_time\tmax_rss\n{took}\t{2 * took}\t1\n")
        return took / 60

    def reported(self, method):
        """Return the table's time and CPU time."""
        planned = forecaster_jobs(forecaster(method, CONFIG), CONFIG, [])
        (row,) = cost_table(self.results / "benchmarks/c", {method: planned}, "c").rows
        return row[2:4]


@pytest.fixture
def workflow(tmp_path, monkeypatch):
    return Workflow(tmp_path, monkeypatch)


@pytest.fixture(scope="module")
def subsets(corpus):
    months = map(parse_month, ("2019-03", "2019-04", "2019-05"))
    return [make_subset(Corpus.open(corpus), month, 60, "complement") for month in months]


@pytest.fixture(scope="module")
def terms(corpus, tmp_path_factory):
    hash_papers(corpus, folder := tmp_path_factory.mktemp("terms"))
    return folder


@pytest.mark.parametrize("name", ["tfidf", "bert_abstract"])
def test_cached_months_cost_what_they_did(
    workflow, name, corpus, subsets, terms, tokens, checkpoint, tmp_path, monkeypatch
):
    config = Forecast(
        neural={"chunk_tokens": 32, "overlap": 4, "epochs": 1, "rate": 1e-3}, hardware={"device": "cpu"}
    )
    fields = {"cache": Cache(tmp_path / "cache"), "state_file": tmp_path / "state", "keep_state": True}
    fields |= {"prepared": terms} if name == "tfidf" else {"prepared": tokens, "checkpoint": checkpoint}
    monkeypatch.setattr(tfidf, "forecast", workflow.taking_a_minute(tfidf.forecast))
    monkeypatch.setattr(training_loop, "predict", workflow.taking_a_minute(training_loop.predict))

    def run(months, job=f"backtest/{name}/0/all"):
        return workflow.run(
            job, lambda: forecast_job(name, corpus, subsets[:months], config, **fields).run(tmp_path / "run")
        )

    assert [run(2), run(2)] == [2, 0]
    assert workflow.reported(name) == ["0:02:00", "0:04:00"]
    for minutes in (1, 0):
        assert run(3) == minutes
        assert workflow.reported(name) == ["0:03:00", "0:06:00"]
    point = next(iter(forecaster(name, CONFIG).points))
    assert run(1, f"try_point/{name}/{point}") == 0  # A month that two jobs share was computed once.
    assert workflow.reported(name) == ["0:03:00", "0:06:00"]


def test_cached_fits_cost_what_they_did(workflow, corpus, terms, subsets, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "solve", workflow.taking_a_minute(fitting.solve))
    job = forecast_job("fused", corpus, subsets, prepared=terms, cache=Cache(tmp_path))
    assert workflow.run("fuse/fused/0/all", lambda: fused_backtest(job)) >= len(subsets)
    first = workflow.reported("fused")
    assert workflow.run("fuse/fused/0/all", lambda: fused_backtest(job)) == 0
    assert workflow.reported("fused") == first


@pytest.mark.parametrize("job", ["tokenize/bert", "freeze_features/schubert", "read_papers"])
def test_cached_papers_cost_what_they_did_and_removed_ones_nothing(workflow, job, tmp_path, monkeypatch):
    parse = workflow.taking_a_minute(ParseResult)
    monkeypatch.setattr(cache, "parse_files", lambda files, *_: (parse(name) for name, _ in files))
    for name in "abc":
        (tmp_path / name).write_text(name)

    def work(names):
        if job == "read_papers":
            list(
                cache.parse_new_files(
                    {n: tmp_path / n for n in names}, Cache(tmp_path / "parsed"), "pdfium", 1
                )
            )
        else:
            prepare = workflow.taking_a_minute(lambda *_: [np.ones(2)])
            write_cached_ragged(
                tmp_path / f"out-{names}", Cache(tmp_path / "cache"), enumerate(names), prepare, "", "f4"
            )

    for names, minutes in [("ab", 2), ("ba", 0), ("abc", 1), ("c", 0)]:
        assert workflow.run(job, lambda names=names: work(names)) == minutes
        assert workflow.reported("schubert") == [f"0:0{len(names)}:00", f"0:0{2 * len(names)}:00"]


def test_the_jobs_of_an_earlier_config_do_not_count(tmp_path):
    planned = ["backtest/bert_first/0/2020-02", "try_point/bert_first/epochs3_rate2e-05", "rank/later/line"]
    earlier = [
        "backtest/bert_first/1/2020-02",
        "backtest/bert_first/0/2020-01",
        "backtest/bert_first/0/all",
        "try_point/bert_first/epochs9_rate2e-05",
        "rank/sampled/line",
        "tune_ranker/sampled/line",
    ]
    for name in planned + earlier:
        file = tmp_path / f"{name}.tsv"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("s\tcpu_time\tmax_rss\n60\t60\t1\n")
    config = validate({"corpora": {"c": {"synthetic": {}}}, "forecast": {"seeds": [0]}})
    methods = load_methods(config)
    files = {
        "bert_first": forecaster_jobs(methods.forecasters["bert_first"], config.forecast, ["2020-02"]),
        "line": ranker_jobs(methods.rankers["line"], ["later"]),
    }
    rows = cost_table(tmp_path, files, "c").rows
    assert [row[:3] for row in rows] == [["bert_first", "2", "0:02:00"], ["line", "1", "0:01:00"]]
