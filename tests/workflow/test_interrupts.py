"""Ctrl-C and `kill` end a command and all that it started, and the next run goes on."""

import os
import signal
import subprocess
import time

import psutil
import pytest
from commands import BIN, call, environment

from citelens.workflow.bundle import WORKFLOW
from citelens.workflow.interrupts import INTERRUPTED

SMALL = ("--config", "corpora={demo: {synthetic: {papers: 100, months: 30}}}")
RUN = ("citelens", "run", "--", "parse", *SMALL)


def start(program, *arguments, cwd):
    return subprocess.Popen(
        [BIN / program, *arguments],
        cwd=cwd,
        env=environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: [signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGHUP)],
    )


def wait_for_reading(process, root):
    while not (root / "results/logs/demo/read_papers.log").exists():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.01)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_ends_snakemake_and_its_jobs(tmp_path, number):
    process = start(*RUN, cwd=tmp_path)
    wait_for_reading(process, tmp_path)
    started = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)  # a terminal signals the group
    output = process.communicate()[0]
    while any(map(is_alive, started)):  # one that was left running would finish the tables
        time.sleep(0.05)
    assert len(started) >= 2
    assert not (tmp_path / "results/demo/corpus/summary.json").exists()
    assert "Traceback" not in output
    assert "Error" not in output
    if number != signal.SIGKILL:
        assert (process.returncode, output.splitlines()[-1]) == (128 + number, INTERRUPTED)
    if number == signal.SIGTERM:
        assert "Generating" not in call(*RUN, cwd=tmp_path)
        assert (tmp_path / "results/demo/corpus/summary.json").exists()


def test_ctrl_c_under_plain_snakemake_prints_no_traceback(tmp_path):
    process = start("snakemake", "parse", "-s", WORKFLOW / "Snakefile", "-c1", *SMALL, cwd=tmp_path)
    wait_for_reading(process, tmp_path)
    os.killpg(process.pid, signal.SIGINT)
    output = process.communicate()[0]
    assert INTERRUPTED in output
    assert "Traceback" not in output


def test_ctrl_c_ends_another_command_with_one_line(tmp_path):
    os.mkfifo(tmp_path / "papers.jsonl")
    process = start("citelens", "parse", "papers.jsonl", cwd=tmp_path)
    with (tmp_path / "papers.jsonl").open("w"):  # it opens once the command reads
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate()[0].strip(), process.returncode) == (INTERRUPTED, 130)
