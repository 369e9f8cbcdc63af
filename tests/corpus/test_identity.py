"""Test which files count as one paper, which id that paper gets, and which file a reference links to."""

import json

import pandas as pd
import pytest
from builders import make_corpus, paper

from citelens.demo.typeset import write_html, write_pdf
from citelens.parsing.folder import list_folder
from citelens.parsing.record import Paper


@pytest.fixture
def write(tmp_path, records):
    def write(name, row, **changes):
        path, record = tmp_path / "papers" / name, Paper(**records[row] | changes)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".txt":
            lines = [record.title, f"Abstract\n{record.abstract}" if record.abstract else ""]
            for section in record.sections:
                lines += [f"{section.number} {section.heading}", *(p.text for p in section.paragraphs)]
            path.write_text("\n\n".join(lines))
        elif path.suffix == ".jsonl":
            path.write_text(json.dumps(records[row] | changes | {"id": path.stem}))
        else:
            (write_pdf if path.suffix == ".pdf" else write_html)(record, path)

    return write


def files_by_id(root, **tables):
    papers = pd.read_parquet(make_corpus(root, [], **tables) / "papers.parquet")
    return dict(zip(papers.paper_id, papers.file, strict=True))


def cited_ids(corpus):
    return list(
        pd.read_parquet(corpus / "references.parquet").query("paper_id == 'citing'").cited_id.fillna("")
    )


@pytest.mark.parametrize(
    ("one", "other", "ids"),
    [
        ("2019/paper1.txt", "2020/paper1.txt", {"paper1", "2020/paper1"}),
        ("2019/paper1.pdf", "2020/paper1.txt", {"paper1", "2020/paper1"}),
        ("2019/paper1.jsonl", "2020/paper1.jsonl", {"paper1", "2020/paper1"}),
        ("2019/paper1.jsonl", "2020/paper1.html", {"paper1", "2020/paper1"}),
        ("paper1.html", "paper1.pdf", {"paper1", "paper1.pdf"}),
    ],
)
def test_unrelated_files_of_one_name_stay_two_papers(tmp_path, write, one, other, ids):
    write(one, 4)
    write(other, 200)
    assert set(files_by_id(tmp_path)) == ids


def test_texts_that_open_with_one_journals_name_stay_two_papers(tmp_path, write):
    write("2019/paper1.txt", 4, title="The Journal of Trees")
    write("2020/paper1.txt", 200, title="The Journal of Trees")
    assert len(files_by_id(tmp_path)) == 2


@pytest.mark.parametrize("name", ["paper1.txt", "text/paper1.txt"])
def test_a_papers_extracted_text_is_the_same_paper(tmp_path, write, name):
    write("paper1.pdf", 4)
    write(name, 4, title="The Journal of Trees", abstract="")
    assert files_by_id(tmp_path) == {"paper1": "paper1.pdf"}


def test_files_to_which_the_table_gives_one_id_are_one_paper(tmp_path, write):
    write("a.html", 4)
    write("b.pdf", 200)
    assert files_by_id(tmp_path, metadata_csv="file,id\na.html,P1\nb.pdf,P1") == {"P1": "a.html"}


@pytest.mark.parametrize(("ending", "changes"), [("pdf", {}), ("txt", {"abstract": ""})])
def test_copies_never_take_the_originals_id(tmp_path, write, ending, changes):
    copies = [f"{name}.{ending}" for name in ("X (1)", "X copy", "Copy of X", "X-1", "A/Kopie von X (2)")]
    for name in [*copies, f"X.{ending}"]:
        write(name, 4, **changes)
    assert files_by_id(tmp_path) == {"X": f"X.{ending}"}
    reasons = pd.read_csv(tmp_path / "corpus/skipped.csv", index_col="file").reason[copies]
    assert set(reasons) == {f"another record of X is used: X.{ending}"}


def test_a_copy_in_a_better_format_is_used_under_the_originals_id(tmp_path, write):
    write("X.pdf", 4)
    write("X (1).html", 4)
    assert files_by_id(tmp_path) == {"X": "X (1).html"}


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("X-supp.pdf", {"abstract": "This file proves the lemmas."}),
        ("A poster.html", {}),
        ("slides/X.pdf", {"abstract": "", "authors": ["Florence Italy"]}),
        ("1.html", {"abstract": "Supplementary material for the paper."}),
        ("2.pdf", {"abstract": "", "references": []}),
    ],
)
def test_a_supplement_with_the_papers_title_leaves_its_links(tmp_path, write, records, name, changes):
    cited = records[200]
    write("X.pdf", 200)
    write(name, 200, sections=records[4]["sections"][1:], **changes)
    reference = {"title": cited["title"], "authors": cited["authors"]}
    corpus = make_corpus(tmp_path, [paper("citing", references=[reference])])
    assert cited_ids(corpus) == ["X"]
    assert pd.read_parquet(corpus / "papers.parquet").set_index("paper_id").file["X"] == "X.pdf"


@pytest.mark.parametrize("identifier", [{"doi": "10.1/a"}, {"arxiv": "2105.00001"}])
@pytest.mark.parametrize(("title", "cited"), [(paper("early")["title"], "early"), ("Something else", "")])
def test_a_later_paper_with_the_references_id_changes_no_link(tmp_path, identifier, title, cited):
    citing = paper("citing", references=[identifier | {"title": title}])
    corpus = make_corpus(
        tmp_path, [paper("early", "2019-01"), citing, paper("late", "2021-05", **identifier)]
    )
    assert cited_ids(corpus) == [cited]
    assert json.loads((corpus / "summary.json").read_text())["references_to_later_papers"] == (not cited)


@pytest.mark.parametrize("late", [{"doi": "10.1/a", "version": 1}, {"arxiv": "2105.00001"}])
def test_a_later_paper_does_not_hide_the_earlier_one_with_the_doi(tmp_path, late):
    citing = paper("citing", references=[{"doi": "10.1/a", "arxiv": "2105.00001"}])
    papers = [paper("early", "2019-01", doi="10.1/a"), citing, paper("late", "2021-05", **late)]
    assert cited_ids(make_corpus(tmp_path, papers)) == ["early"]


@pytest.mark.parametrize("results", ["results", "another run"])
def test_the_users_files_among_results_are_listed_and_the_outputs_are_not(tmp_path, results):
    users = ["a.pdf", "corpus/a.pdf", "report/index.html"]
    users += [f"{results}/{name}/a.pdf" for name in (".", "report", "texts", "downloads", "mine", "x/corpus")]
    outputs = [".running/lock", "report/index.html", "report/eccp.tex", "logs/mine/read_papers.log"]
    outputs += ["benchmarks/a.tsv", "benchmarks/a.json", "texts/wikipedia.txt", "texts/scicite/dev.jsonl"]
    outputs += ["downloads/arxiv/.lock", "downloads/arxiv/a.pdf", "checkpoints/bert/vocab.txt"]
    outputs += [f"mine/{name}/a.json" for name in ("staged", "corpus", "current", "index", "crawl", "kept")]
    for name in users + [f"{results}/{name}" for name in outputs]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert set(list_folder(tmp_path, tmp_path / "results").papers) == {tmp_path / name for name in users}
