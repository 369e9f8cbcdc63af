"""Test `citelens index`: which sources it reads on a second call, and what it tells the user."""

import json

import pytest
from builders import paper
from commands import call, jobs_in

from citelens.config.corpora import Source
from citelens.corpus.source_files import list_sources
from citelens.errors import CitelensError
from citelens.workflow.indexing import choose_sources
from citelens.workflow.origins import origin_of, refuse_other_origin
from citelens.workflow.ownership import write_record
from citelens.workflow.quiet_output import QuietOutput


def write_papers(path, *names, **fields):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(json.dumps(paper(name, **fields)) for name in names))
    return path


def origin(settings):
    source = Source(**settings)
    return origin_of(source, list(list_sources(source.paths).values()))


def pretend_to_index(out, *sources, corpus=None, replace=False):
    """Leave what a run would leave to tell the next one its sources, and return the name and the sources."""
    name, settings, _, drops_sources = choose_sources(list(sources), out, corpus, replace)
    if not drops_sources:
        refuse_other_origin(out / name, origin(settings))
    leave_results(out / name, origin(settings))
    return name, Source(**settings).paths


def leave_results(corpus, record):
    (corpus / "corpus").mkdir(parents=True, exist_ok=True)
    (corpus / "corpus/summary.json").write_text("{}")
    write_record(corpus, record)


def test_a_folder_and_a_library_become_one_index_that_answers(tmp_path):
    write_papers(tmp_path / "papers/all.jsonl", "moths", "bats", abstract="They fly by night.")
    write_papers(tmp_path / "library.jsonl", "moths", "owls", format="export", cited_by=3)
    for name in ("a.pdf", "b.pdf"):
        (tmp_path / "papers" / name).touch()
    command = ("citelens", "index", "papers", "library.jsonl")
    output = call(*command, cwd=tmp_path)

    assert "3 papers in results: 2 with an abstract, 0 with full text, 0 with references, 2 with a" in output
    assert "\n  2 like papers/a.pdf: the file is empty" in output
    assert "Citations cannot be forecast" in output
    assert "Building DAG" not in output
    example = next(line.split() for line in output.splitlines() if line.startswith("  citelens similar"))
    assert "distinctive title" in call(*example, cwd=tmp_path)
    assert not jobs_in(call(*command[:3], "--", "--dry-run", cwd=tmp_path))


def test_sources_accumulate_in_one_corpus_until_they_are_replaced(tmp_path, capsys):
    out, first = tmp_path / "out", write_papers(tmp_path / "a.jsonl", "a")
    folder = write_papers(tmp_path / "papers/b.jsonl", "b").parent
    assert pretend_to_index(out, first) == ("library", [first])
    assert pretend_to_index(out, folder) == ("library", [first, folder])
    assert "Keeping what was indexed before" in capsys.readouterr().err
    assert pretend_to_index(out, folder, first, out) == ("library", [first, folder])
    with pytest.raises(CitelensError, match="would replace them"):
        refuse_other_origin(out / "library", origin({"folder": folder}))
    assert pretend_to_index(out, folder, replace=True) == ("library", [folder])
    assert "Dropping what was indexed before" in capsys.readouterr().err


def test_a_source_that_is_gone_stops_the_command_unless_it_was_moved(tmp_path):
    out, first, second = tmp_path / "out", *(write_papers(tmp_path / f"{name}.jsonl", name) for name in "ab")
    pretend_to_index(out, first)
    moved = first.rename(tmp_path / "moved.jsonl")
    with pytest.raises(CitelensError, match=r"a\.jsonl, which cannot be found"):
        pretend_to_index(out, second)
    assert pretend_to_index(out, moved, second) == ("library", [moved, second])


def test_a_file_that_gave_no_paper_may_be_deleted(tmp_path):
    out, good, bad = tmp_path / "out", *(write_papers(tmp_path / f"{name}.jsonl", name) for name in "ab")
    pretend_to_index(out, good, bad)
    (out / "library/corpus/skipped.csv").write_text("file,reason\nb.jsonl,the file is empty\n")
    bad.unlink()
    assert pretend_to_index(out, good) == ("library", [good])


def test_the_demo_is_left_alone_and_several_corpora_need_a_name(tmp_path):
    out = tmp_path / "out"
    first, second, third = (write_papers(tmp_path / f"{name}.jsonl", name) for name in "abc")
    leave_results(out / "demo", {"kind": "synthetic"})
    assert pretend_to_index(out, first) == ("library", [first])
    assert pretend_to_index(out, second, corpus="other") == ("other", [second])
    with pytest.raises(CitelensError, match="Give --corpus"):
        pretend_to_index(out, third)
    assert pretend_to_index(out, second, third) == ("other", [second, third])


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            ["[link_papers a] Error: No paper.", "Add some.", "RuleException:", "Exiting"],
            "No paper.\nAdd some.",
        ),
        (["localrule read_papers:", "Killed"], "it ends:\nlocalrule read_papers:\nKilled"),
    ],
)
def test_a_failure_shows_its_cause(tmp_path, lines, expected):
    with QuietOutput(tmp_path) as output:
        for line in lines:
            output.read_line(line + "\n")
    assert output.failure().endswith(expected)
