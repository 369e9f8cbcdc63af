"""A digest that runs every week: the library's cache, what `--new` remembers, and the feed."""

import json
from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest
from builders import make_corpus, paper

from citelens import CitelensError, Lens
from citelens.cli import terminal
from citelens.query import library_parsing
from citelens.query.vectors import PaperVectors


def entry(number, title):
    return f"@article{{key{number}, title = {{{title}}}, author = {{Okoro, Ada}}, year = {{2020}}}}\n"


@pytest.fixture
def bibtex(tmp_path, monkeypatch):
    """A library of two papers outside the corpus, for a user with an empty cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    file = tmp_path / "mine.bib"
    file.write_text(entry(1, "A galaxy seen by telescope") + entry(2, "The star in a galaxy"))
    return file


def test_a_library_is_parsed_when_it_changes_and_each_text_is_encoded_once(results, bibtex, monkeypatch):
    parsed, encoded = [], []
    parse, encode = library_parsing.parse_entries, PaperVectors.encode_papers
    monkeypatch.setattr(library_parsing, "parse_entries", lambda *given: parsed.append(1) or parse(*given))
    monkeypatch.setattr(
        PaperVectors, "encode_papers", lambda *given: encoded.extend(given[1]) or encode(*given)
    )
    first = Lens(results).digest(library=bibtex)
    assert Lens(results).digest(library=bibtex).equals(first)
    assert (len(parsed), len(encoded)) == (1, 2)
    bibtex.write_text(bibtex.read_text() + entry(3, "Soil and harvest"))
    assert "3 papers" in Lens(results).digest(library=bibtex).attrs["about"]
    assert (len(parsed), encoded[2:]) == (2, ["Soil and harvest"])


def test_new_shows_each_paper_once_and_then_is_quiet(run_command, results, bibtex):
    def ids(*options):
        output = run_command(results, "digest", "--for", bibtex, "--json", *options, stdout_only=True)
        return [paper["paper_id"] for paper in json.loads(output)]

    every = ids()
    assert len(every) == 12
    first = ids("--new", "--top", "5")
    assert first == every[:5]
    bibtex.write_text(bibtex.read_text() + entry(3, "Soil and harvest"))  # It is still the same library.
    assert set(ids("--new")) == set(every[5:])
    assert ids("--new") == []
    assert run_command(results, "digest", "--for", bibtex, "--new") == ""
    assert len(ids()) == 12
    assert "not shown before" in run_command(results, "digest", "--new"), "Another digest has another record."


def test_papers_stay_new_if_the_output_fails(run_command, results, bibtex, monkeypatch):
    def fail(_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(terminal, "show", fail)
        assert "No space" in run_command(results, "digest", "--for", bibtex, "--new", status=1)
    assert len(Lens(results).digest(library=bibtex, new=True)) == 12


def test_new_misses_nothing_between_runs(tmp_path, bibtex):
    records = []

    def run(*months):
        records.extend(
            paper(f"{month} {len(records) + i}", month, title="A galaxy") for i, month in enumerate(months)
        )
        make_corpus(tmp_path / "results/field", records)
        lens = Lens(tmp_path / "results")
        table = lens.digest(library=bibtex, new=True)
        lens.mark_shown(table)
        return sorted(table.month)

    assert run("2021-01", "2021-02") == ["2021-02"]
    assert run("2021-03", "2021-04", "2021-05") == ["2021-03", "2021-04", "2021-05"]
    assert run("2021-04") == ["2021-04"], "A paper may arrive after its month has ended."
    assert run() == []

    (record,) = (tmp_path / "state").rglob("*.json")
    record.write_text("{")
    with pytest.raises(CitelensError, match="Delete it"):
        run()


def test_a_feed_has_stable_ids_and_valid_dates_even_when_empty(run_command, results, bibtex):
    def feed(*options):
        output = run_command(
            results, "digest", "--for", bibtex, "--format", "atom", *options, stdout_only=True
        )
        assert str(bibtex.parent) not in output
        return ElementTree.fromstring(output.encode())

    def texts(root, path):
        return [element.text for element in root.iterfind(path)]

    usual, longer, new, empty = feed(), feed("--since", "2021", "--top", "99"), feed("--new"), feed("--new")
    assert len({root.findtext("{*}id") for root in (usual, longer, new, empty)}) == 1
    assert texts(usual, "{*}entry/{*}id") == texts(new, "{*}entry/{*}id")
    assert set(texts(usual, "{*}entry/{*}id")) < set(texts(longer, "{*}entry/{*}id"))
    assert set(texts(usual, "{*}entry/{*}updated")) == {"2021-04-01T00:00:00Z"}
    assert set(texts(new, "{*}entry/{*}updated")) == {new.findtext("{*}updated")}
    assert texts(empty, "{*}entry") == []
    assert datetime.fromisoformat(empty.findtext("{*}updated")) <= datetime.now(UTC)
    assert "lose to 'The star" in "".join(texts(longer, "{*}entry/{*}content"))
