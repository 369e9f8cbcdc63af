"""Test the question commands: their output formats, their imports and their error messages."""

import csv
import io
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from builders import HOSTILE

LAST = "synthetic-000479"
QUESTIONS = [["score", LAST], ["digest"], ["similar", LAST], ["suggest", LAST, "--context", "a tree"]]


@pytest.mark.parametrize("arguments", QUESTIONS)
def test_each_command_gives_json_and_loads_no_heavy_library(results, arguments):
    command = [sys.executable, "-X", "importtime", "-c", "from citelens.cli import app; app()", *arguments]
    done = subprocess.run(
        [*command, "--json", "--top", "1", "--results", results], capture_output=True, text=True
    )
    (answer,) = json.loads(done.stdout)
    assert answer["paper_id"].startswith("synthetic")
    assert answer["score"] > 0
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pandas" in loaded
    assert not loaded & {"torch", "transformers", "sklearn", "scipy.stats", "snakemake"}


def test_a_title_stays_text_in_every_format(run_command, results):
    shown = {
        form: run_command(results, "digest", "--format", form)
        for form in ("table", "markdown", "csv", "atom", "bibtex")
    }
    assert "[bold]?[31m" in shown["table"]
    assert "\x1b" not in shown["table"] + shown["markdown"] + shown["bibtex"] + run_command(
        results, "score", LAST
    )
    assert r"\<img src=x" in shown["markdown"]
    cells = [row["title"] for row in csv.DictReader(io.StringIO(shown["csv"]))]
    assert "'" + HOSTILE.replace("\x1b", "?") in cells
    titles = [
        title.text for title in ElementTree.fromstring(shown["atom"].encode()).iterfind("{*}entry/{*}title")
    ]
    assert HOSTILE.replace("\x1b", "?") in titles
    assert len(titles) == len({line for line in shown["bibtex"].splitlines() if line.startswith("@")}) == 12
    assert shown["bibtex"].count("{") == shown["bibtex"].count("}")
    assert r"\input" not in shown["bibtex"]


@pytest.mark.parametrize("arguments", [*QUESTIONS, ["explore"]])
def test_before_any_run_each_command_says_how_to_make_results(run_command, tmp_path, arguments):
    assert "citelens run FOLDER" in run_command(tmp_path / "none", *arguments, status=1)


@pytest.mark.parametrize("command", [["score"], ["similar"], ["suggest"], ["digest", "--near"]])
def test_a_wrong_name_or_a_broken_file_gets_the_next_step(run_command, tmp_path, results, command):
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 cut short")
    assert "Give a paper as PDF" in run_command(results, *command, tmp_path / "broken.pdf", status=1)
    assert "Check the path" in run_command(results, *command, tmp_path / "absent.pdf", status=1)
    assert "citelens search" in run_command(results, *command, "zzz qqq " * 60, status=1)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["digest", "2031-01"], "from 2019-05 to 2021-04"),
        (["digest", "May"], "YYYY-MM"),
        (["digest", "--corpus", "other"], "one of: field"),
        (["digest", "--top", "0"], "Ask for 1 to"),
        (["similar", LAST, "--same", "style"], "objective, method, result"),
        (["similar", LAST, "--same", "Methods", "--different", "method"], "Name two facets"),
        (["similar", "2301.00001"], "give its file"),
    ],
)
def test_a_wrong_option_names_the_right_ones(run_command, results, arguments, advice):
    assert advice in run_command(results, *arguments, status=1)
