"""Test building the corpus tables from paper records, and reading them as of a month."""

import json
import lzma

import pandas as pd
import pytest
from builders import make_corpus, paper, paragraph

from citelens.corpus import staging
from citelens.corpus.schema import SCHEMAS
from citelens.corpus.view import OUTSIDE, Corpus
from citelens.errors import CitelensError
from citelens.parsing.folder import list_folder
from citelens.text.months import parse_month


def table(corpus, name):
    return pd.read_parquet(corpus / f"{name}.parquet")


def test_damaged_records_are_named_and_the_others_kept(tmp_path):
    outside = paper("e", sections=[{"paragraphs": [{"text": "x", "cites": [[0, 9, "b"]]}]}])
    records = [
        paper("a"),
        '{"id": "b", "tit',
        {"id": "c"},
        paper("d", "2020-13"),
        outside,
        paper(2004.1),
        paper("f"),
    ]
    corpus = make_corpus(tmp_path, records, notes_docx="?", empty_jsonl="")
    assert list(table(corpus, "papers").paper_id) == ["a", "f"]
    reasons = pd.read_csv(corpus / "skipped.csv", index_col="file").reason
    expected = {2: "Invalid JSON", 3: "no text", 4: "month", 5: "outside its paragraph", 6: "in quotes"}
    assert set(reasons.index) == {"notes.docx", "empty.jsonl", *(f"papers.jsonl:{line}" for line in expected)}
    assert all(reason in reasons[f"papers.jsonl:{line}"] for line, reason in expected.items())


def test_a_cut_archive_is_named(tmp_path):
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers/=more.JSONL.xz").write_bytes(lzma.compress(json.dumps(paper("b")).encode())[:-30])
    skipped = pd.read_csv(make_corpus(tmp_path, [paper("a")]) / "skipped.csv")
    assert list(skipped.file) == ["'=more.JSONL.xz"]
    assert "reading stopped" in skipped.reason[0]


def test_a_folder_without_papers_says_so(tmp_path):
    with pytest.raises(CitelensError, match="holds no readable paper"):
        make_corpus(tmp_path, ["[]"])


def test_of_two_records_of_one_paper_the_earliest_version_is_used(tmp_path):
    def version(number):
        return paper(f"2004.00588v{number}", version=number, sections=[{"heading": f"V{number}"}])

    corpus = make_corpus(tmp_path, [version(2), version(1)])
    assert list(table(corpus, "sections").heading) == ["V1"]
    assert list(pd.read_csv(corpus / "skipped.csv").file) == ["papers.jsonl:1"]


def test_results_inside_the_folder_are_not_read(tmp_path):
    make_corpus(tmp_path, [paper("a")])
    assert not any("corpus" in path.parts for path in list_folder(tmp_path, tmp_path / "corpus").papers)


def test_mentions_point_into_the_sections_text(tmp_path):
    section = {"heading": "H", "paragraphs": [paragraph("First."), paragraph("Then {b0:[1]} and {:[7]}.")]}
    citing = paper(
        "b", "2020-02", sections=[section], references=[{"key": "b0", "title": paper("a")["title"]}]
    )
    corpus = make_corpus(tmp_path, [citing, paper("a")])
    mentions, text = table(corpus, "mentions"), table(corpus, "sections").text[0]
    assert [text[m.start : m.end] for m in mentions.itertuples()] == ["[1]", "[7]"]
    assert list(mentions.cited_id.fillna("")) == ["a", ""]
    assert table(corpus, "citations").values.tolist() == [["b", "a", "2020-02", 2020]]


def test_appendices_and_asides_keep_their_mentions_but_are_no_input(tmp_path):
    caption = paragraph("From {b0:[1]}") | {"aside": True}
    sections = [
        {"heading": "Proofs", "appendix": True, "paragraphs": [paragraph("See {b0:[1]}.")]},
        {"heading": "Methods", "paragraphs": [caption, paragraph("Prose.")]},
    ]
    corpus = make_corpus(tmp_path, [paper("a", sections=sections)])
    assert [parts[2:] for _, parts in Corpus.open(corpus).texts()] == [["Methods", "Prose."]]
    assert list(table(corpus, "mentions").context) == ["From [CITATION]", "See [CITATION]."]


def test_citations_before_the_cited_paper_are_dropped_and_counted(tmp_path):
    rows = "citing,cited,date\na,b,\nb,a,\nb,a,\nx,b,2020\ny,b,2019\n2101.00001,b,\nb,nobody,"
    corpus = make_corpus(tmp_path, [paper("a"), paper("b", "2020-05")], citations_csv=rows)
    assert table(corpus, "citations").fillna("").values[:, :3].tolist() == [
        ["2101.00001", "b", "2021-01"],
        ["b", "a", "2020-05"],
        ["x", "b", ""],
    ]
    dropped = json.loads((corpus / "summary.json").read_text())["dropped_citations"]
    assert dropped == {
        "dated before the cited paper": 2,
        "repeated": 1,
        "cited paper is not in the corpus": 1,
    }


def test_batches_and_processes_do_not_change_the_tables(tmp_path, records, corpus, monkeypatch):
    monkeypatch.setattr(staging, "BATCH_BYTES", 20_000)
    other = make_corpus(tmp_path, records, threads=2)
    for name in SCHEMAS:
        pd.testing.assert_frame_equal(table(other, name), table(corpus, name))


def test_a_view_holds_only_what_was_surely_known(tmp_path):
    records = [
        paper("late", "2020-07"),
        paper("early"),
        paper("sometime", None, year=2020),
        paper("never", None),
    ]
    rows = "citing,cited,date\nlate,early,2020-03\nsometime,early,\nnever,early,"
    whole = Corpus.open(make_corpus(tmp_path, records, citations_csv=rows))
    june, december = (whole.as_of(parse_month(month)) for month in ("2020-06", "2020-12"))
    assert (list(june.papers.paper_id), list(june.citations.citing)) == (["early"], [OUTSIDE])
    assert [row for row, _ in june.texts()] == [0]
    assert (list(december.papers.paper_id), len(december.citations)) == (["early", "late", "sometime"], 2)
    assert len(june.as_of(parse_month("2030-01"))) == 1
