"""Fixtures that the tests of the question commands share."""

import gc

import pytest
from typer.testing import CliRunner

from citelens.cli import app
from citelens.io.progress import log


@pytest.fixture
def run_command(monkeypatch):
    """Give a function that runs a command in this process, checks its exit status and returns its output.

    What the command does to the logger and the garbage collector is undone afterwards.
    """

    def run(results, *arguments, status=0, stdout_only=False):
        monkeypatch.setattr(log, "handlers", [])
        words = [*map(str, arguments), "--results", str(results)]
        done = CliRunner().invoke(app, words, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.stdout if stdout_only else done.output

    yield run
    gc.unfreeze()
    gc.enable()
