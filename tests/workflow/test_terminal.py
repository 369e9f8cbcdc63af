"""Test what the commands show around their work: progress, a dry run's summary, the version and errors."""

import io
import json
import os

import pytest
from commands import call
from rich.console import Console
from typer.testing import CliRunner

from citelens.cli import app
from citelens.io.machine import usable_cores
from citelens.workflow import launch, quiet_output
from citelens.workflow.dry_run import DryRun
from citelens.workflow.progress_display import ProgressBars

SMALL = ("--config", "corpora={demo: {synthetic: {papers: 100, months: 30}}}")


def test_a_run_shows_its_steps_and_keeps_snakemakes_output_in_the_log(tmp_path):
    output = call("citelens", "run", "--", "parse", *SMALL, cwd=tmp_path)
    assert [line for line in output.splitlines() if not line.startswith(" ")] == [
        "Generating the demo's papers ...",
        "Reading the sources ...",
        "Merging papers and linking references ...",
    ]
    (log,) = (tmp_path / "results").rglob("*.citelens.log")
    lines = log.read_text().splitlines()
    assert any(map(quiet_output._JOB_END.fullmatch, lines))
    assert any(map(quiet_output._RUN_PROGRESS.fullmatch, lines))


def test_a_terminal_gets_a_bar_for_the_run_and_for_each_running_job(tmp_path, monkeypatch):
    console = Console(file=io.StringIO(), force_terminal=True, color_system=None, width=100)
    bars = ProgressBars(console)
    monkeypatch.setattr(quiet_output, "choose_display", lambda _: bars)

    def screen_after(*lines):
        for line in lines:
            output.read_line(f"{line}\n")
        return [task.description for task in bars._progress.tasks]

    with quiet_output.QuietOutput(tmp_path) as output:
        assert screen_after(
            "rule backtest:",
            "[backtest demo tfidf 0 all] months: 3 of 13, 0:01:10 left",
            "4 of 9 steps (44%) done",
        ) == ["4 of 9 jobs", "tfidf months: 3 of 13, 0:01:10 left"]
        assert screen_after("Finished jobid: 7 (Rule: backtest)") == ["4 of 9 jobs"]
    assert "Backtesting the forecasters ..." in console.file.getvalue()


def test_a_dry_run_ends_with_its_cost(tmp_path):
    *_, planned, later, cost = call("citelens", "run", "--", "--dry-run", cwd=tmp_path).splitlines()
    assert planned.endswith("crawl, parse, subsets, train, eccp, embed, index, report.")
    assert later.startswith("More jobs")
    assert cost.startswith("A rough estimate for about 640 papers: ")
    assert "GPU" not in cost


def test_a_crawl_with_the_published_settings_is_estimated_in_gpu_hours(tmp_path):
    dry_run = DryRun(launch.compose(None, "cl", [{"results": tmp_path}]))
    for rule in ("fetch_papers", "backtest", "all"):
        dry_run.read_line(f"rule {rule}:\n")
    assert dry_run.summary()[-1].endswith(
        "every 1,000 papers: 1 CPU-minute, 1.3 hours of an H100 GPU, 1.2 hours of downloading."
    )


def test_the_version_and_the_completion_are_offered():
    assert CliRunner().invoke(app, ["--version"]).output.startswith("citelens 0.")
    asking = {"_CITELENS_COMPLETE": "complete_bash", "COMP_WORDS": "citelens sim", "COMP_CWORD": "1"}
    assert CliRunner().invoke(app, [], env=asking, prog_name="citelens").output.split() == ["similar"]


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["similar", "x"], "absent"), (["similar", "x", "--tpo"], "--tpo")]
)
def test_under_json_an_error_is_json(tmp_path, arguments, cause):
    output = call("citelens", *arguments, "--json", "--results", "absent", cwd=tmp_path, succeeds=False)
    assert cause in json.loads(output)["error"]


def test_slurm_without_its_extra_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setattr(launch, "find_spec", lambda _: None)
    done = CliRunner().invoke(app, ["run", "--out", str(tmp_path), "--", "--profile", "slurm"])
    assert 'pip install ".[slurm]"' in done.output


def test_cores_are_counted_where_they_cannot_be_limited(monkeypatch):
    monkeypatch.delattr(os, "sched_getaffinity")
    assert usable_cores() == os.cpu_count()
