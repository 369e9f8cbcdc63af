"""What surrounds the jobs: the lock, the GPUs, their needs, their errors, and Snakemake's own checks."""

import errno
import os
import re
import subprocess
import sys

import pytest
import yaml
from commands import call, jobs_in

from citelens.workflow.advice import explain
from citelens.workflow.bundle import WORKFLOW
from citelens.workflow.gpus import VISIBLE_DEVICES, _gpu_partitions, gpu_partition, reserve_gpu
from citelens.workflow.lock import ResultsLock, guard_outputs
from citelens.workflow.resources import job_resources


def test_a_second_run_in_a_folder_is_refused(tmp_path):
    (guard := ResultsLock(tmp_path / "results")).acquire()
    assert "Another run is writing" in call("citelens", "run", "--", "crawl", cwd=tmp_path, succeeds=False)
    assert guard
    assert not (tmp_path / "results/demo/generated").exists()


def test_what_a_killed_job_wrote_is_deleted_and_what_a_finished_one_wrote_is_not(tmp_path):
    with guard_outputs(tmp_path, [str(tmp_path / "whole")]):
        (tmp_path / "whole").touch()
    dying = """
import os, pathlib
from citelens.workflow.lock import guard_outputs
with guard_outputs(pathlib.Path(), ["half", "folder"]):
    open("half", "w"), os.makedirs("folder/part"), os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", dying], cwd=tmp_path).returncode == -9
    assert (tmp_path / "half").exists()
    ResultsLock(tmp_path).acquire_if_free()
    assert [path.name for path in tmp_path.glob("[!.]*")] == ["whole"]


@pytest.mark.parametrize(("preferred", "for_gpus"), [(None, "fast"), ("long", "fast"), ("large", "large")])
def test_on_slurm_a_gpu_job_goes_to_a_partition_with_gpus(tmp_path, monkeypatch, preferred, for_gpus):
    partitions = "main* up (null)\nlong up (null)\nold down gpu:2\nfast up gpu:a100:4\nlarge up gpu:8"
    (tmp_path / "sinfo").write_text(f"#!/bin/sh\necho '{partitions}'\n")
    (tmp_path / "sinfo").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    _gpu_partitions.cache_clear()
    assert gpu_partition(preferred) == for_gpus
    _gpu_partitions.cache_clear()


def test_jobs_take_different_gpus_and_give_them_back(tmp_path, monkeypatch):
    monkeypatch.setenv(VISIBLE_DEVICES, "3,5")
    with reserve_gpu(tmp_path):
        taken = [os.environ[VISIBLE_DEVICES]]
        for _ in range(2):
            monkeypatch.setenv(VISIBLE_DEVICES, "3,5")
            with reserve_gpu(tmp_path):
                taken.append(os.environ[VISIBLE_DEVICES])
    assert taken == ["3", "5", "5"]


def test_needs_grow_with_the_input_and_on_retry():
    asked = job_resources(lambda size: size, memory=(1000, 2), minutes=(10, 0.1))
    assert [asked["mem_mb"](*given) for given in ((0, 1), (500, 1), (500, 2))] == [1000, 2000, 4000]
    assert asked["runtime"](500, 2) == 120


@pytest.mark.parametrize(
    ("cause", "advice"),
    [
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), "is full"),
        (RuntimeError("CUDA out of memory"), "token_budget"),
    ],
)
def test_a_cause_is_named_however_a_library_wraps_it(cause, advice):
    error = RuntimeError("write failed")
    error.__context__ = cause
    assert advice in explain(error, "job.log")


def test_the_lint_is_clean(tmp_path):
    assert "good condition" in call(
        "snakemake", "--lint", "--snakefile", WORKFLOW / "Snakefile", cwd=tmp_path
    )


@pytest.mark.slow
def test_another_workflow_imports_this_one_as_the_manual_shows(tmp_path):
    (snakefile,) = re.findall(r"```python\n(.*?)```", (WORKFLOW / "docs/clusters.md").read_text(), re.DOTALL)
    (tmp_path / "Snakefile").write_text(snakefile)
    config = {
        "corpora": {"mine": {"synthetic": {"papers": 160, "months": 40}}},
        "forecast": {"methods": "tfidf"},
    }
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"citelens": config | {"results": "lens"}}))
    call("snakemake", "citelens_train", "--cores", "2", cwd=tmp_path)
    assert (tmp_path / "lens/mine/forecast/predictions.parquet").exists()
    assert "citelens_build_index" in jobs_in(call("snakemake", "citelens_all", "-n", cwd=tmp_path))
