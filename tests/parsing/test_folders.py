"""Test parsing many files: isolation of crashes, the cache, duplicates, and `citelens parse`."""

import json
import os
import time

import pandas as pd
import pytest
from builders import make_corpus
from typer.testing import CliRunner

from citelens.cli import app
from citelens.demo.typeset import write_html, write_pdf
from citelens.parsing import cache, workers
from citelens.parsing.files import read_file
from citelens.parsing.record import Paper


@pytest.fixture
def write(tmp_path, records):
    """Return a function that writes the sample paper with a given index as a PDF or HTML file."""

    def write(name, row):
        path = tmp_path / "papers" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        (write_pdf if name.endswith("pdf") else write_html)(Paper(**records[row]), path)
        return path

    return write


def test_a_file_that_hangs_or_crashes_costs_only_itself(write, monkeypatch):
    def fragile(path, library):
        {"hangs": lambda: time.sleep(600), "crashes": lambda: os._exit(9)}.get(path.stem, int)()
        return read_file(path, library)

    monkeypatch.setattr(workers, "read_file", fragile)
    monkeypatch.setattr(workers, "MAX_SECONDS", 3)
    files = [(name, write(f"{name}.pdf", 50)) for name in ("first", "hangs", "crashes", "last")]
    first, hangs, crashes, last = workers.parse_files(files, "pdfium", 2)
    assert [json.loads(result.record)["id"] for result in (first, last)] == ["first", "last"]
    assert "took more than 3 s" in hangs.error
    assert "crashed" in crashes.error


def test_only_new_and_changed_files_are_parsed_again(tmp_path, write, monkeypatch):
    parsed = []
    monkeypatch.setattr(
        cache, "parse_files", lambda new, *rest: parsed.append(dict(new)) or workers.parse_files(new, *rest)
    )
    for row in range(5):
        write(f"{row}.html", row)
    make_corpus(tmp_path, [])
    for row in range(5, 15):
        write(f"{row}.html", row)
    write("0.html", 20)
    (tmp_path / "papers/1.html").unlink()
    papers = pd.read_parquet(make_corpus(tmp_path, []) / "papers.parquet")
    assert set(parsed[1]) == {f"{row}.html" for row in (0, *range(5, 15))}
    assert set(papers.paper_id) == {str(row) for row in range(15)} - {"1"}


def test_one_paper_in_two_formats_or_versions_is_one_paper(tmp_path, write):
    files = {"2004.00588v2.html": 1, "old/2004.00588v1.pdf": 2, "mine.pdf": 3, "saved page.html": 3}
    for name, row in (files | {"a/paper.pdf": 4, "b/paper.pdf": 200}).items():
        write(name, row)
    corpus = make_corpus(tmp_path, [], citations_csv="citing,cited\npaper,mine")
    assert dict(pd.read_parquet(corpus / "papers.parquet")[["paper_id", "file"]].values) == {
        "2004.00588": "old/2004.00588v1.pdf",
        "saved page": "saved page.html",
        "paper": "a/paper.pdf",
        "b/paper": "b/paper.pdf",
    }
    assert set(pd.read_csv(corpus / "skipped.csv").file) == {"2004.00588v2.html", "mine.pdf", "papers.jsonl"}
    assert list(pd.read_parquet(corpus / "citations.parquet").cited_id) == ["saved page"]


def test_the_metadata_table_can_give_a_file_its_id(tmp_path, write):
    write("sub/scan 1.pdf", 1)
    corpus = make_corpus(tmp_path, [], metadata_csv="file,id,date\nscan 1.pdf,P20-1001,2020-07")
    assert pd.read_parquet(corpus / "papers.parquet")[["paper_id", "month"]].values.tolist() == [
        ["P20-1001", "2020-07"]
    ]


def test_parse_prints_records_and_errors_with_status_1(tmp_path, write):
    good = [str(write("a.pdf", 50)), str(write("b.html", 51))]
    assert CliRunner().invoke(app, ["parse", *good]).exit_code == 0
    result = CliRunner().invoke(app, ["parse", good[0], str(tmp_path / "absent.pdf"), good[1]])
    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == ["a", "b"]
    assert (result.exit_code, "absent.pdf: the file cannot be read" in result.stderr) == (1, True)
