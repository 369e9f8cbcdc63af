"""Test that library entries merge with each other and with their files, and link without titles."""

import json

import pandas as pd
import pytest
from builders import make_corpus, paragraph

from citelens.corpus.attachments import attachments_state, save_attachment_list
from citelens.corpus.build import build_corpus
from citelens.corpus.staging import MISSING_ATTACHMENT, stage_folder
from citelens.corpus.view import Corpus, read_summary
from citelens.text.months import parse_month

TITLE = "Counting moths by night in northern beech forests"
ABSTRACT = (
    "We count the moths that come to our lamps in twelve beech forests, and find fewer of them every year."
)
PLACE = {"venue": "Journal of Moth Research", "volume": "12", "page": "345"}

# A file's reader is chosen by its content, so this serves under any name.
ARTICLE = (
    "<article><front><article-meta><title-group><article-title>{name}</article-title></title-group>"
    "</article-meta></front><body><sec><title>Introduction</title><p>Of {name}.</p></sec></body></article>"
)


def entry(key="okoro2020", **fields):
    return {"id": key, "format": "export", "title": TITLE, "authors": ["Okoro, Ada"], "year": 2020} | fields


def document(name="scan", **fields):
    section = {"heading": "Introduction", "paragraphs": [paragraph("Moths fly {b1:[1]}.")]}
    references = [{"key": "b1", "title": "An earlier study of how moths fly by night"}]
    return {
        "id": name,
        "format": "pdf",
        "title": TITLE,
        "sections": [section],
        "references": references,
    } | fields


def table(corpus, name="papers"):
    return pd.read_parquet(corpus / f"{name}.parquet")


def write_records(path, *records):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def build(root, *sources):
    outside = stage_folder(sources, root / "staged")
    build_corpus(sources, root / "staged", root / "corpus")
    return root / "corpus", outside


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"doi": "10.1/a"}, {"doi": "https://doi.org/10.1/A", "title": f"{TITLE}: a survey", "year": 2021}),
        ({"doi": "10.1/old", **PLACE}, {"doi": "10.2/new", **PLACE}),
        ({"ids": ["pmid:1"]}, {"ids": ["pmid:1"], "title": "Nachtfalter zählen"}),
        ({}, {"title": TITLE.upper(), "authors": ["A. Okoro", "B. Lind"]}),
        ({"title": "Editorial", **PLACE}, {"title": "Editorial", **PLACE}),
    ],
)
def test_entries_of_one_paper_merge_and_are_not_skipped(tmp_path, first, second):
    corpus = make_corpus(tmp_path, [entry(**first), entry("other", abstract="We count.", **second)])
    assert table(corpus)[["paper_id", "abstract"]].to_numpy().tolist() == [["okoro2020", "We count."]]
    assert (read_summary(corpus)["skipped"], read_summary(corpus)["merged_entries"]) == (0, 1)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"title": "Editorial", "month": "2020-01"}, {"title": "Editorial", "month": "2020-02"}),
        ({"title": "Editorial", **PLACE}, {"title": "Editorial", **PLACE, "page": "1"}),
        ({"doi": "10.1/book"}, {"doi": "10.1/book", "title": "Beetles of the southern oak forests"}),
        ({"doi": "10.1/book", "title": f"{TITLE} I"}, {"doi": "10.1/book", "title": f"{TITLE} II"}),
        ({"doi": "10.1/a"}, {"doi": "10.1/b"}),
        (
            {"doi": "10.1/book", "page": "1"},
            {"doi": "10.1/book", "title": TITLE.replace("nor", "sou"), "page": "9"},
        ),
        ({}, {"year": 2021}),
        ({}, {"authors": ["Lind, Bo"]}),
    ],
)
def test_different_papers_stay_apart_even_under_one_citation_key(tmp_path, first, second):
    corpus = make_corpus(tmp_path, [entry(**first), entry(**second)])
    assert set(table(corpus).paper_id) == {"okoro2020", "okoro2020-2"}


def test_the_newest_citation_total_wins_with_its_date(tmp_path):
    totals = [(9, "2021-03"), (7, "2023-01-05"), (8, "2022-06"), (None, None)]
    entries = [entry(cited_by=count, cited_by_date=date) for count, date in totals]
    [paper] = table(make_corpus(tmp_path, entries)).itertuples()
    assert (paper.cited_by, paper.cited_by_date) == (7, "2023-01-05")


@pytest.mark.parametrize(
    "found", [{}, {"title": "Moths", "doi": "10.1/a"}, {"title": "Moths", "abstract": ABSTRACT}]
)
def test_an_entry_takes_the_text_and_references_of_its_file(tmp_path, found):
    earlier = entry("earlier", title="An earlier study of how moths fly by night", year=2018)
    listed = [{"doi": "10.1/other"}]
    corpus = make_corpus(
        tmp_path, [document(**found), entry(doi="10.1/a", abstract=ABSTRACT, references=listed), earlier]
    )
    assert table(corpus)[["paper_id", "title", "year"]].to_numpy().tolist()[1:] == [
        ["okoro2020", TITLE, 2020]
    ]
    assert table(corpus, "sections").paper_id.tolist() == ["okoro2020"]
    for name in ("references", "mentions"):
        assert table(corpus, name)[["paper_id", "cited_id"]].to_numpy().tolist() == [["okoro2020", "earlier"]]
    assert read_summary(corpus)["skipped"] == 0


def test_a_file_with_another_doi_or_two_fitting_entries_is_not_joined(tmp_path):
    assert len(table(make_corpus(tmp_path / "a", [document(doi="10.1/b"), entry(doi="10.1/a")]))) == 2
    assert len(table(make_corpus(tmp_path / "b", [document(), entry(), entry("later", year=2022)]))) == 3


def test_a_preprints_pdf_joins_the_entry_of_the_published_paper(tmp_path):
    corpus = make_corpus(tmp_path, [document(doi="10.1101/2019.03.25.008805"), entry(doi="10.1/a")])
    assert table(corpus)["paper_id"].tolist() == ["okoro2020"]


def test_the_arxiv_id_dates_a_pdf_that_prints_only_a_later_year(tmp_path):
    assert table(make_corpus(tmp_path, [document("1909.01234", year=2020)]))["month"].tolist() == ["2019-09"]


def test_attached_files_are_joined_and_only_pdfs_are_read_outside_the_sources(tmp_path):
    for name in ("inside/a.html", "outside/b.pdf", "outside/c.html"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(ARTICLE.format(name=name))
    attached = {"a": "inside/a.html", "b": "outside/b.pdf", "c": "outside/c.html", "d": "outside/gone.pdf"}
    entries = [entry(key, title=key, attachments=[str(tmp_path / name)]) for key, name in attached.items()]
    corpus, outside = build(
        tmp_path, write_records(tmp_path / "library.jsonl", *entries), tmp_path / "inside"
    )

    assert table(corpus).title.tolist() == ["a", "b", "c", "d"]
    assert set(table(corpus, "sections").paper_id) == {"a", "b"}
    assert pd.read_csv(corpus / "skipped.csv").reason.tolist() == [MISSING_ATTACHMENT]

    listing = tmp_path / "attachments.json"
    save_attachment_list(listing, outside, attachments_state(listing))
    assert attachments_state(listing) == ""
    (tmp_path / "outside/gone.pdf").touch()
    state = attachments_state(listing)
    save_attachment_list(listing, outside, state)
    assert attachments_state(listing) == state != ""


@pytest.mark.parametrize("changed", ["refs.bib", "draft/intro.tex", "draft/main.bbl"])
def test_a_change_to_a_file_that_a_latex_draft_names_is_noticed(tmp_path, changed):
    (tmp_path / "draft").mkdir()
    (tmp_path / "refs.bib").write_text("@article{lind, title = {Trees}, year = 2019}")
    (tmp_path / "draft/intro.tex").write_text(r"\section{Introduction} Trees help \cite{lind}.")
    (tmp_path / "draft/main.tex").write_text(
        r"\documentclass{article}\title{Parsing}\begin{document}\input{intro}\bibliography{../refs}"
    )
    listing = tmp_path / "attachments.json"
    save_attachment_list(listing, build(tmp_path, tmp_path / "draft/main.tex")[1], "")
    assert attachments_state(listing) == ""
    (tmp_path / changed).write_text("% changed")
    assert attachments_state(listing) != ""


def test_each_folder_has_its_tables_and_other_sources_have_unknown_citations(tmp_path):
    folder = write_records(tmp_path / "papers/all.jsonl", {"id": "p", "title": "Beetles"}).parent
    (folder / "metadata.csv").write_text("file,date\nall.jsonl,2019-04\n")
    (folder / "citations.csv").write_text("citing,cited,date\nx,p,2019-06\n")
    corpus, _ = build(tmp_path, folder, write_records(tmp_path / "all.jsonl", entry()))
    papers = table(corpus).fillna({"month": ""})[["file", "month", "labelled"]]
    assert papers.to_numpy().tolist() == [["papers/all.jsonl:1", "2019-04", True], ["all.jsonl:1", "", False]]


def test_references_without_titles_link_only_where_one_paper_fits(tmp_path):
    cited = {"authors": ["OKORO A"], "year": 2020, **PLACE, "venue": "J MOTH RES"}
    references = {
        "place": cited,
        "doi": {"doi": "10.1/A"},
        "database": {"ids": ["openalex:w1"]},
        "other page": cited | {"page": "346"},
        "other author": cited | {"authors": ["LIND B"]},
        "other journal": cited | {"venue": "PHYS LETT B"},
        "shared page": cited | {"page": "7"},
        "shared doi": {"doi": "10.1/book"},
    }
    records = [
        entry(doi="10.1/a", ids=["openalex:w1"], **PLACE),
        *(entry(title, title=title, doi="10.1/book", **PLACE | {"page": "7"}) for title in ("Bats", "Owls")),
        entry(
            "citing",
            title="Citing",
            month="2020-06",
            references=[r | {"key": k} for k, r in references.items()],
        ),
    ]
    corpus = make_corpus(tmp_path, records)
    linked = table(corpus, "references").dropna(subset="cited_id")
    assert dict(zip(linked.key, linked.cited_id, strict=True)) == dict.fromkeys(
        list(references)[:3], "okoro2020"
    )

    # The cited paper has only a year, so neither it nor its citation is known before December.
    views = [Corpus.open(corpus).as_of(parse_month(month)) for month in ("2020-11", "2020-12")]
    assert [(len(view), len(view.citations)) for view in views] == [(1, 0), (4, 1)]
