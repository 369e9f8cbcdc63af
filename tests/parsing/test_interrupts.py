"""An interrupted parse prints nothing from its workers, and leaves none behind."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

# One worker is kept busy, and the other has nothing to do.
SCRIPT = """
import os, signal, sys, time
from pathlib import Path
from citelens.corpus import staging
from citelens.parsing import workers

def busy(*_):
    print("busy", flush=True)
    time.sleep(600)

signal.signal(signal.SIGINT, signal.default_int_handler)
if sys.argv[2] == "handled":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
folder = Path(sys.argv[1])
workers.read_file = staging.records_to_tables = busy
try:
    staging.stage_folder(folder / "papers", folder / "staged", threads=2)
except KeyboardInterrupt:
    pass
"""


@pytest.mark.parametrize("name", ["paper.txt", "papers.jsonl"])
@pytest.mark.parametrize(
    ("send", "number", "handling"),
    [
        (os.killpg, signal.SIGINT, "default"),
        (os.killpg, signal.SIGTERM, "handled"),
        (os.kill, signal.SIGTERM, "default"),
    ],
)
def test_workers_end_quietly_with_their_parent(tmp_path, name, send, number, handling):
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers" / name).write_text("{}")
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT, tmp_path, handling],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as parent:
        assert parent.stdout.readline() == "busy\n"
        workers = psutil.Process(parent.pid).children()
        send(parent.pid, number)
        try:
            errors = parent.communicate(timeout=30)[1]  # returns once no process holds the pipes
        except subprocess.TimeoutExpired:
            os.killpg(parent.pid, signal.SIGKILL)
            raise
    assert (len(workers), errors) == (2, "")
