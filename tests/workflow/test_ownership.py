"""A run replaces only what citelens wrote, and only from the same source."""

import json
import shutil

import pandas as pd
import pytest
from builders import paper
from commands import call, jobs_in

from citelens.workflow.bundle import WORKFLOW
from citelens.workflow.lock import ResultsLock, guard_outputs
from citelens.workflow.ownership import RECORD, is_foreign

PLAIN = ("snakemake", "--snakefile", WORKFLOW / "Snakefile", "--cores", "1")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_papers(folder, *names):
    write(folder / "all.jsonl", "\n".join(json.dumps(paper(name)) for name in names))


def parse(root, folder, *arguments, out="out", **options):
    return call("citelens", "run", folder, "--out", out, "--", "parse", *arguments, cwd=root, **options)


def ids(results):
    return list(pd.read_parquet(results / "papers/corpus/papers.parquet").paper_id)


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    root = tmp_path_factory.mktemp("parsed")
    write_papers(root / "first/papers", "a", "b")
    parse(root, "first/papers")
    return root


@pytest.mark.parametrize("command", [("citelens", "run"), PLAIN], ids=["citelens", "snakemake"])
def test_a_users_files_stop_the_run_before_any_job(tmp_path, command):
    names = ["report/index.html", "report/forecast.tex", "report/eccp.md", "logs/write_report.log"]
    names += ["logs/demo/fuse/fused/0/all.log", "benchmarks/demo/read_papers.tsv", "demo/generated/notes.txt"]
    harmless = ["report/notes.md", "logs/demo/mine.log", "texts/wikipedia.txt", "checkpoints/mine/model"]
    for name in names + harmless:
        write(tmp_path / "results" / name, "mine")
    output = call(*command, cwd=tmp_path, succeeds=False)
    listed = {line.split("/results/")[1] for line in output.splitlines() if line.startswith(f"  {tmp_path}")}
    assert listed == {*names[:-1], "demo"}
    assert {(tmp_path / "results" / name).read_text() for name in names + harmless} == {"mine"}
    assert not (tmp_path / "results/demo/staged").exists()


def test_a_users_report_stops_no_run_that_leaves_it_alone(tmp_path):
    write_papers(tmp_path / "papers", "a")
    write(tmp_path / "out/report/index.html", "mine")
    parse(tmp_path, "papers")
    assert ids(tmp_path / "out") == ["a"]
    assert (tmp_path / "out/report/index.html").read_text() == "mine"


def test_a_report_that_was_edited_is_no_longer_replaceable(tmp_path):
    with guard_outputs(tmp_path, [str(table := tmp_path / "report/forecast.md")]):
        write(table, "## Citation forecasts: demo\n")
    assert not is_foreign(tmp_path, "report/forecast.md")
    write(table, "## Citation forecasts: demo\nMy remarks\n")
    assert is_foreign(tmp_path, "report/forecast.md")


def test_an_edit_in_the_reports_folder_of_tables_is_noticed(tmp_path):
    with guard_outputs(tmp_path, [str(tmp_path / "report/tables")]):
        write(table := tmp_path / "report/tables/corpus.tex", "a table")
    write(tmp_path / "report/tables/.snakemake_timestamp", "")
    assert not is_foreign(tmp_path, "report/tables")
    table.write_text("a better table")
    assert is_foreign(tmp_path, "report/tables")


def test_clearing_up_after_a_failed_report_spares_a_users_file(tmp_path):
    with pytest.raises(ZeroDivisionError), guard_outputs(tmp_path, [str(tmp_path / "report/index.html")]):
        raise ZeroDivisionError
    write(tmp_path / "report/index.html", "mine")
    ResultsLock(tmp_path).acquire_if_free()
    assert (tmp_path / "report/index.html").read_text() == "mine"


@pytest.mark.parametrize("recorded", [True, False])
def test_a_second_folder_of_the_same_name_does_not_replace_the_first(tmp_path, parsed, recorded):
    shutil.copytree(parsed / "out", tmp_path / "out")
    if not recorded:
        (tmp_path / "out/papers" / RECORD).unlink()
    write_papers(tmp_path / "papers", "x")
    assert "holds the results of" in parse(tmp_path, "papers", succeeds=False)
    assert ids(tmp_path / "out") == ["a", "b"]
    if recorded:
        parse(tmp_path, "papers", "--config", "replace_corpus=true")
        assert ids(tmp_path / "out") == ["x"]


@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.slow
def test_results_and_papers_that_were_moved_rerun(tmp_path, recorded):
    write_papers(tmp_path / "old/papers", "a")
    parse(tmp_path / "old", "papers")
    root = (tmp_path / "old").rename(tmp_path / "new")
    if not recorded:
        (root / "out/papers" / RECORD).unlink()
    write(root / "papers/more.jsonl", json.dumps(paper("b")))
    assert "read_papers" in jobs_in(parse(root, "papers", "--dry-run"))
    parse(root, "papers")
    assert ids(root / "out") == ["a", "b"]
