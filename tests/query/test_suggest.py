"""`suggest` lists what a draft or a sentence fails to cite, and abstains outside the corpus's field."""

import json
import shutil

import numpy as np
import pytest
from builders import make_corpus, make_vectors, paper, paragraph

from citelens import CitelensError, Lens
from citelens.corpus.shortlist import index_papers
from citelens.corpus.view import Corpus
from citelens.io import store
from citelens.parsing.exports.bibtex import bibtex_entries
from citelens.query.suggestions.already_cited import same_works
from citelens.query.suggestions.drafts import read_context
from citelens.query.suggestions.works import works_of
from citelens.search.works import build_works_index

# Each subject has a method with a short name, a data set, and a classic that is not in the corpus.
SUBJECTS = {
    "birds": ("WingNet", "songbird migration routes", "radar tracking of nocturnal flocks"),
    "fish": ("FinCount", "salmon spawning runs", "sonar counting in turbid rivers"),
    "bats": ("EchoMap", "bat roost occupancy", "acoustic monitoring of caves"),
    "seals": ("PupScan", "seal pup survival", "aerial photographs of colonies"),
}
SHARED = "We estimate population abundance and survival from field surveys of marked animals"
BANANAS = "Bananas are rich in potassium, and bakers mash ripe ones into sweet bread with cinnamon"


def references_on(subject):
    name, topic, method = SUBJECTS[subject]
    return [
        {"key": "tool", "title": f"{name}: {method}", "authors": [f"Ada {subject.title()}tool"]},
        {"key": "data", "title": f"A long record of {topic}", "authors": [f"Bo {subject.title()}data"]},
        {"key": "book", "title": f"The classic theory of {topic}", "authors": [f"Cy {subject.title()}book"]}
        | {"year": 1990, "venue": "Journal of Wildlife", "volume": "7", "page": "11"},
    ]


def study(paper_id, subject, cited=("tool", "data", "book"), month="2020-01"):
    name, topic, method = SUBJECTS[subject]
    marker = {key: f" {{{key}:[1]}}" if key in cited else "" for key in ("tool", "data", "book")}
    rng = np.random.default_rng(list(paper_id.encode()))  # Real papers differ in their rare words.
    sites = [
        "".join(rng.choice(list("aeiklmnorstu"), 8))
        for _ in range(3 if paper_id == "draft" else rng.integers(1, 14))
    ]
    text = (
        f"The classic theory explains {topic}{marker['book']}. "
        f"A long record of {topic} exists{marker['data']}. "
        f"For {method} we use {name}{marker['tool']}. Our results hold in every season of the year."
    )
    return paper(
        paper_id,
        month,
        title=f"Survey of {topic} at {sites[0]}",
        abstract=f"{SHARED}. We study {topic} by {method} at {' and '.join(sites)}.",
        sections=[{"heading": "Introduction", "paragraphs": [paragraph(text)]}],
        references=[entry for entry in references_on(subject) if entry["key"] in cited],
    )


def field_records():
    records = []
    for subject, (_, topic, method) in SUBJECTS.items():
        for entry in references_on(subject)[:2]:
            abstract = f"{SHARED}. We describe {method if entry['key'] == 'tool' else topic}."
            fields = {"title": entry["title"], "authors": entry["authors"], "abstract": abstract}
            records.append(paper(f"{subject}-{entry['key']}", "2018-01", **fields))
        records += [study(f"{subject}{number}", subject) for number in range(10)]
    return records


def index(folder, records, encoder=False):
    """Results with only the parts that a draft needs."""
    current = folder / "field/current"
    corpus = make_corpus(current, records)
    make_vectors(current, corpus, encoder)
    build_works_index(Corpus.open(corpus), current / "search")
    store.save(current / "search/titles", index_papers(corpus))
    store.save(current / "search", {"corpus": Corpus.open(corpus).identity})
    return folder


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    return index(tmp_path_factory.mktemp("wildlife"), field_records())


def ask(results, folder, record, **options):
    (folder / "draft.jsonl").write_text(json.dumps(record))
    return Lens(results).suggest(folder / "draft.jsonl", **options)


def test_a_claim_that_cites_nothing_gets_its_work_with_sentence_evidence_and_bibtex(field, tmp_path):
    found = ask(field, tmp_path, study("draft", "fish", cited=("data", "book")))
    best = found.iloc[0]
    assert (best.paper_id, best.section, best.query_id) == ("fish-tool", "Introduction", "draft")
    assert best.sentence == "For sonar counting in turbid rivers we use FinCount."
    assert 'names it as "FinCount"' in best.why
    assert "10 papers cite it together with your reference" in best.why
    assert [entry["title"] for entry in bibtex_entries(best.bibtex).values()] == [best.title]
    assert found.paper_id.is_unique
    assert found.score.is_monotonic_decreasing
    assert found.score.between(0.02, 1).all()
    assert "by words alone" in found.attrs["about"]


def test_a_work_outside_the_corpus_is_offered_from_the_reference_lists(field, tmp_path):
    best = ask(field, tmp_path, study("draft", "bats", cited=("tool", "data"))).iloc[0]
    assert (best.title, best.outside) == ("The classic theory of bat roost occupancy", True)
    assert "outside the corpus, where 10 papers cite it" in best.why
    assert "journal = {Journal of Wildlife}" in best.bibtex


@pytest.mark.parametrize(
    "entry",
    [
        {"title": "The clasic theory of bat roost occupancy"},
        {"title": "The classic theory of bat roost occupancy. J Wildl 7", "authors": ["Batsbook, C."]},
        {"authors": ["Batsbook C"], "year": 1990, "volume": "7", "page": "11-19"},
        {"text": "C. Batsbook, The classic theory of bat roost occupancy, in press"},
    ],
)
def test_what_the_draft_cites_is_never_suggested_however_it_is_written(field, tmp_path, entry):
    draft = study("draft", "bats", cited=("tool", "data"))
    found = ask(field, tmp_path, draft | {"references": [*draft["references"], entry]}, top=100)
    assert not {reference["title"] for reference in references_on("bats")} & set(found.title)


def test_a_citation_in_the_text_counts_without_a_reference_list(field, tmp_path):
    draft = study("draft", "bats", cited=())
    book = references_on("bats")[2]["title"]
    assert book in set(ask(field, tmp_path, draft).title)
    draft["sections"][0]["paragraphs"].append({"text": "Bats roost in caves (Batsbook et al., 1990)."})
    found = ask(field, tmp_path, draft)
    assert book not in set(found.title)
    assert "No reference list was found" in found.attrs["about"]


def test_a_draft_that_is_in_the_corpus_is_not_suggested_to_itself(field, tmp_path):
    draft = study("draft", "seals", cited=("data", "book"))
    assert "seals-tool" in set(ask(field, tmp_path, draft).paper_id)
    (copy,) = (record for record in field_records() if record["id"] == "seals-tool")
    found = ask(field, tmp_path, draft | {"title": copy["title"], "abstract": copy["abstract"]})
    assert found.attrs["in_field"]
    assert "seals-tool" not in set(found.paper_id)


def test_a_latex_draft_gets_a_work_for_an_unknown_key_and_not_what_its_bib_gives(field, tmp_path):
    (tmp_path / "refs.bib").write_text(
        "@article{record, title={A long record of seal pup survival}, author={Sealsdata, Bo}, year=2018}\n"
        "@article{unused, title={PupScan: aerial photographs of colonies}, author={Sealstool, Ada}}"
    )
    (tmp_path / "main.tex").write_text(
        r"\documentclass{article}\title{Seal pup survival}\begin{document}\maketitle"
        rf"\begin{{abstract}}{SHARED}. We study seal pup survival.\end{{abstract}}\section{{Methods}}"
        r"A long record exists~\cite{record}. We count from aerial photographs of colonies~\cite{TODO}."
        r"\bibliography{refs}\end{document}"
    )
    found = Lens(field).suggest(tmp_path / "main.tex").set_index("paper_id")
    assert found.sentence["seals-tool"].startswith("We count from aerial photographs")
    assert "seals-data" not in found.index


def test_a_sentence_needs_no_paper(field, run_command):
    output = run_command(
        field, "suggest", "--context", "We track nocturnal flocks with WingNet [?]", "--json"
    )
    assert json.loads(output)[0]["paper_id"] == "birds-tool"
    for output_format, expected in (("table", "Ada Birdstool"), ("markdown", "    @misc{"), ("csv", ",why,")):
        arguments = ["--context", "We track nocturnal flocks with WingNet", "--format", output_format]
        assert expected in run_command(field, "suggest", *arguments)
    with pytest.raises(CitelensError, match="--context"):
        Lens(field).suggest(context=" [?] ")


def test_another_field_gets_nothing_and_is_told_so(field, tmp_path, run_command):
    recipe = paper("draft", title="Banana bread", abstract=BANANAS)
    for found in (ask(field, tmp_path, recipe), Lens(field).suggest(context=BANANAS)):
        assert found.empty
        assert {"paper_id", "score", "section", "sentence", "why", "bibtex"} <= set(found.columns)
        assert "outside the field" in found.attrs["about"]
    arguments = ["suggest", "--context", BANANAS, "--json"]
    assert json.loads(run_command(field, *arguments, stdout_only=True)) == []
    assert "outside the field" in run_command(field, *arguments)


def test_a_sentence_from_another_field_gets_nothing_beside_a_paper(results):
    found = Lens(results).suggest("synthetic-000450", context=BANANAS)
    assert found.empty
    assert "outside the field" in found.attrs["about"]


@pytest.mark.parametrize("encoder", [False, True])
def test_a_library_of_abstracts_serves_too(tmp_path, encoder):
    entries = [record | {"sections": [], "references": []} for record in field_records()]
    found = ask(index(tmp_path, entries, encoder), tmp_path, study("draft", "fish", cited=("data",)))
    assert found.paper_id[0] == "fish-tool"
    assert not found.outside.any()


def test_an_index_without_the_works_answers_from_titles_and_reference_lists(field, tmp_path):
    older = shutil.copytree(field, tmp_path / "older", ignore=shutil.ignore_patterns("works", "vocabulary"))
    found = ask(older, tmp_path, study("draft", "fish", cited=("data", "book")))
    assert found.paper_id[0] == "fish-tool"
    assert "older results" in found.attrs["about"]


def test_stray_ids_and_tails_of_misread_references_do_not_describe_a_work(tmp_path):
    records = [study(f"bats{number}", "bats") for number in range(24)]
    title = records[0]["references"][2]["title"]
    records[0]["references"][2]["doi"] = "10.1000/of-the-next-entry"
    for record in records[1:3]:
        record["references"][2]["title"] += ". J Wildl, pages"
    works = works_of(Lens(index(tmp_path, records)).results_store)
    books = [work for work in works.describe(np.arange(works.n_works)) if work["title"].startswith(title)]
    assert [(book["title"], book["doi"]) for book in books] == [(title, None)]


def test_many_texts_score_as_each_does_alone(field):
    works = works_of(Lens(field).results_store)
    texts = ["sonar counting of salmon", "", "unheard-of words", "bat roost bat caves"]
    queries, term_weights, totals = works.weigh_words(texts)
    together = (queries @ term_weights).toarray()
    for scores, total, text in zip(together, totals, texts, strict=True):
        query, weights, _ = works.weigh_words([text])
        np.testing.assert_allclose(scores, (query @ weights).toarray()[0], rtol=1e-5)
        assert scores.max() < total
    assert together.any(1).tolist() == [True, False, False, True]


def reference(title="", author="Okoro A", year=2002, **fields):
    return {"title": title, "authors": [author], "year": year, "venue": None, "volume": None} | fields


@pytest.mark.parametrize(
    ("work", "entry", "is_same"),
    [
        (
            reference(venue="MODEL SELECTION MULT"),
            reference("Model selection and multimodel tests", year=1998),
            True,
        ),
        (reference(venue="ECOLOGY", volume="83"), reference("Occupancy of ponds"), True),
        (reference(venue="ECOLOGY", volume="83"), reference("Occupancy of ponds", volume="12"), False),
        (reference("Counting seals: a guide for wardens"), reference("Counting seals", year=2003), True),
        (reference("Counting seals from the air"), reference("The diet of otters in winter"), False),
        (reference("The 2001 census of grey seals"), reference("The 2002 census of grey seals"), False),
        (reference("Counting seals from the air"), reference(author="Lind B"), False),
    ],
)
def test_a_reference_is_recognised_without_an_exact_key(work, entry, is_same):
    assert same_works([work], [entry]).item() == is_same


def test_a_typed_sentence_keeps_its_place_and_what_it_cites():
    draft = read_context(r"Seals dive \cite{} deep (Okoro and Lind, 2010).")
    assert draft.sentences[0].text.startswith("Seals dive [CITATION] deep")
    assert [(entry["authors"], entry["year"]) for entry in draft.references] == [(["okoro"], 2010)]
