"""Test which text files are accepted as papers, and that an accepted one is read completely."""

import gzip
import json

import pytest

from citelens.parsing import jsonl
from citelens.parsing.files import read_file
from citelens.parsing.limits import UnreadableError

PROSE = "We parse sentences with trees and find that deeper trees help on every corpus that we tried. " * 4
PAPER = f"Parsing with trees\n\nAbstract\n{PROSE}\n\n1 Introduction\n{PROSE}\n\n2 Results\n{PROSE}\n"
BIBTEX = f"@article{{okoro2019,\n  title = {{Parsing}},\n  abstract = {{{PROSE}}}\n}}\n"


def read(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return read_file(folder / name)


@pytest.mark.parametrize("n_records", [1, 5])
@pytest.mark.parametrize("name", ["saved.txt", "saved", "saved.ris"])
@pytest.mark.parametrize(
    ("kind", "header", "record"),
    [
        ("Web of Science", "\ufeffFN Clarivate\r\nVR 1.0\r\n", f"PT J\r\nAU Lind, B\r\nAB {PROSE}\r\nER\r\n"),
        ("table of papers", "PT\tAU\tTI\tAB\n", f"J\tLind, B\tParsing\t{PROSE}\n"),
        ("RIS", "Provider: A Press\n\n", f"TY  - JOUR\nTI  - Parsing\nAB  - {PROSE}\nER  - \n"),
        ("MEDLINE", "\n", f"PMID- 123\nTI  - Parsing\nAB  - {PROSE}\n"),
        ("BibTeX", "% Encoding: UTF-8\n", BIBTEX),
        ("Scopus", "Scopus\nEXPORT DATE: 1 May 2024\n", f"Lind B.\nParsing\nABSTRACT: {PROSE}\n"),
        ("EndNote", "", f"%0 Journal Article\n%T Parsing\n%X {PROSE}\n"),
        ("PubMed", "", f"1. J Trees. 2019.\n\nParsing.\n\n{PROSE}\n\nDOI: 10.1/a\nPMID: 123\n"),
        ("table of papers", '"Authors","Title","Abstract"\n', f'"Lind B.","Parsing","{PROSE}"\n'),
    ],
)
def test_an_export_is_skipped_with_its_kind(tmp_path, name, kind, header, record, n_records):
    with pytest.raises(UnreadableError, match=f"not a paper but an? {kind}"):
        read(tmp_path, name, header + record * n_records)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Makefile", "all: paper.pdf\n\tpdflatex paper.tex && bibtex paper\n" * 8),
        ("COPYRIGHT", PROSE),
        ("requirements.txt", "numpy>=1.26\npandas\nscikit-learn==1.4\n" * 9),
        ("packages.txt", "numpy\npandas\nmatplotlib\n" * 12),
        ("notes.txt", PROSE),
        ("third party.txt", f"Permission is hereby granted to anyone. {PROSE}"),
        ("2021-03 meeting_notes.txt", f"Summary\n{PROSE}"),
        ("monday.txt", f"Reading notes\n\n{PROSE}"),
        ("plan.txt", f"{PROSE} I need to ask Ada about this."),
        ("things.txt", "- ask Ada about the deeper trees before Friday.\n" * 9),
        ("run.txt", "2024-01-05 10:00:01 INFO The job has read another of its files.\n" * 9),
        ("output.txt", "Loading the next shard of the training data from disk\n" * 30),
        ("values.txt", "0.25 0.5 0.75 1.0 1.25 1.5 1.75 2.0\n" * 20),
    ],
)
def test_notes_logs_and_project_files_are_no_papers(tmp_path, name, text):
    with pytest.raises(UnreadableError, match="not a paper"):
        read(tmp_path, name, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.txt", PAPER),
        ("P19-1001", PAPER),
        ("cited.txt", f"{BIBTEX}\n{PAPER}"),
        ("2004.00588", f"Parsing with trees\n{PROSE}"),
        ("Notes on the history of parsing.txt", f"Notes on the history of parsing\n{PROSE}"),
        ("one line.txt", PROSE),
        ("chinese.txt", "句法分析\n" + "我们用树来分析句子并且发现更深的树更有帮助。\n" * 20),
    ],
)
def test_a_paper_is_read_whatever_its_name_or_form(tmp_path, name, text):
    paper = read(tmp_path, name, text)
    assert text.split()[-1] in paper.sections[-1].paragraphs[-1].text


@pytest.mark.parametrize("label", ["[{}]", "{}.", "({})", "{}"])
def test_a_text_file_gives_all_its_references(tmp_path, label):
    entries = (f"{label.format(n)} A. Okoro. 2010. Trees of depth {n}. Press.\n" for n in range(1, 5001))
    paper = read(tmp_path, "p.txt", f"{PAPER}See [7], [4998-5000].\nReferences\n{''.join(entries)}")
    assert [reference.title for reference in paper.references] == [
        f"Trees of depth {n}" for n in range(1, 5001)
    ]
    cited = [key for paragraph in paper.sections[-1].paragraphs for _, _, key in paragraph.cites]
    assert cited == ["b6", "b4997", "b4998", "b4999"]


@pytest.mark.parametrize("size", [1000, 1001, 3500])
def test_an_oversize_record_costs_only_itself(tmp_path, monkeypatch, size):
    monkeypatch.setattr(jsonl, "MAX_TEXT_BYTES", 1000)
    lines = [json.dumps({"id": "a"}), "x" * size, json.dumps({"id": "b"}), "x" * 2000]
    (tmp_path / "p.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    results = list(jsonl.read_records("p", tmp_path / "p.jsonl.gz"))
    assert [result.place for result in results] == ["p:1", "p:2", "p:3", "p:4"]
    assert json.loads(results[2].record) == {"id": "b"}
    assert all("larger than" in result.error for result in results[1::2])
