"""Test the references that answers are exported as: their authors, their entry types, and RIS."""

import json

import pandas as pd
import pytest
from builders import HOSTILE, make_corpus, paper

from citelens.parsing.printing import read_files
from citelens.query.formats import as_bibtex, as_ris
from citelens.query.publication import with_publication
from citelens.query.results_store import ResultsStore
from citelens.text.author_cleaning import clean_authors

RECORDS = [
    paper(
        "a", authors=["Ada O&apos;Koro", "Google Brain", "Bo van der Lind"], venue="Ecology", kind="article"
    ),
    paper(
        "b", authors=["Okoro AB"], venue="Graphs 2020", kind="conference paper", page="12", doi="10.1234/b"
    ),
    paper("2001.00003", authors=["ATLAS Collaboration"], title=f"{HOSTILE}\nER  - \nTY  - BOOK"),
]


@pytest.mark.parametrize(
    ("given", "cleaned"),
    [
        (["Ada Okoro", "Google Brain", "Bo Lind", "Google Brain"], ["Ada Okoro", "Bo Lind"]),
        (["Ada Okoro Deepmind", "† Facebook Ai", "Uppsala University", "?"], ["Ada Okoro"]),
        (["Senior Member, IEEE Ada Okoro", "Lind@example Org", "&amp; Bo Lind"], ["Ada Okoro", "Bo Lind"]),
        (["Journal Of L A T E X Class", "Files"], []),
        (["Ada O&apos;Koro", "Marc &apos; Aurelio Lind"], ["Ada O'Koro", "Marc'Aurelio Lind"]),
    ],
)
def test_what_is_no_author_is_left_out(given, cleaned):
    assert clean_authors(given) == cleaned


@pytest.mark.parametrize(
    "names",
    [
        ["OpenAI"],
        ["OpenAI", "Ada Okoro"],
        ["Ada Okoro", "Breast Cancer Research Group", "R Core Team", "World Health Organization"],
        [
            "Wei Wang",
            "Wei Wang",
            "Qing Ai",
            "Meta Lind",
            "Mit Okoro",
            "Bo Eth",
            "Ada Lab",
            "Amazon, Ada",
            "王伟",
        ],
    ],
)
def test_real_authors_stay(names):
    assert clean_authors(names) == names


@pytest.fixture(scope="module")
def answer(tmp_path_factory):
    results = tmp_path_factory.mktemp("references")
    make_corpus(results / "field", RECORDS)
    store = ResultsStore(results, None)
    assert "&apos;" not in str(store.papers.authors.tolist())
    return with_publication(
        store, store.answer_table(store.corpus.rows([record["id"] for record in RECORDS]))
    )


@pytest.mark.parametrize(("write", "name"), [(as_bibtex, "list.bib"), (as_ris, "list.ris")])
def test_an_exported_list_reads_back_with_its_types_and_authors(answer, tmp_path, write, name):
    (tmp_path / name).write_text(write(answer))
    article, talk, preprint = (json.loads(read.record) for read in read_files([tmp_path / name], "pdfium", 1))
    assert (article["kind"], article["venue"], len(article["authors"])) == ("article", "Ecology", 2)
    assert (talk["kind"], talk["page"], talk["doi"]) == ("conference paper", "12", "10.1234/b")
    assert (preprint["arxiv"], preprint["authors"]) == ("2001.00003", ["ATLAS Collaboration"])


def test_ris_puts_the_family_name_first(answer):
    authors = [line[6:] for line in as_ris(answer).splitlines() if line.startswith("AU")]
    assert authors == ["O'Koro, Ada", "van der Lind, Bo", "Okoro, AB", "ATLAS Collaboration"]


def test_a_file_named_like_a_corpus_paper_does_not_get_its_venue(tmp_path):
    make_corpus(tmp_path / "field", RECORDS[:1])
    table = pd.DataFrame({"paper_id": ["a"], "title": ["Another paper"]})
    assert with_publication(ResultsStore(tmp_path, None), table).venue.isna().all()


def test_the_commands_write_ris(run_command, results):
    assert run_command(results, "digest", "--format", "ris", stdout_only=True).count("\nER  - \n") == 12
