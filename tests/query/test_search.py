"""Search finds papers by words, meaning, names, authors, dates and ids, and says when nothing fits."""

import json
import shutil

import numpy as np
import pyarrow as pa
import pytest
from builders import make_corpus, make_results, paper, paragraph
from typer.testing import CliRunner

from citelens import CitelensError, Lens
from citelens.cli import app
from citelens.corpus.view import Corpus
from citelens.io import store
from citelens.query.retriever import retriever_of, topic_relevance
from citelens.search.aliases import look_up_alias, name_before_marker
from citelens.search.authors import AuthorIndex
from citelens.search.retrieval import build_retrieval_index
from citelens.search.terms import hash_terms, terms_of
from citelens.search.word_index import FIELDS, SATURATION, WordIndex, index_field
from citelens.text.months import parse_month

RESIDUAL = "Deep residual learning for telling birds apart"
OUTSIDE_TITLE = "Counting storks from the air"


def citing(paper_id, month, text):
    references = [
        {"key": "a", "title": RESIDUAL},
        {"key": "b", "title": OUTSIDE_TITLE},
        {"key": "c", "title": "An outside work on recurrent cells"},
    ]
    sections = [{"heading": "Introduction", "paragraphs": [paragraph(text)]}]
    return paper(paper_id, month, references=references, sections=sections)


PAPERS = [
    paper("residual", "2018-03", title=RESIDUAL, authors=["Ada B. Okoro", "Jörg Müller"], arxiv="1803.02002"),
    paper(
        "summary",
        "2019-05",
        title="Summarization of colored maps",
        authors=["Okoro, Ada"],
        ids=["pmid:1234567"],
    ),
    paper("explore", None, year=2019, title="Deep exploration with pretraining", authors=["Ben Okoro"]),
    paper(
        "model",
        "2019-08",
        title="Large models learn from few examples",
        abstract="We introduce QPT-3, a model of some size.",
        keywords=["dirigibles"],
    ),
    paper("odyssey", "2019-09", title="RCELL: a search through many variants"),
    paper("storks", "2019-10", title=f"{OUTSIDE_TITLE} with drones"),
    paper("audio", "2019-11", title="Audio", abstract="Audio"),
    paper("twin-1", "2019-12", title="TWIN: matching of shoes"),
    paper("twin-2", "2019-12", title="TWIN: a survey of galaxies"),
    *(
        citing(f"citing-{n}", "2020-01", "We feed RCELL {c:[3]} with a BirdNet-50 {a:[1]} as the backbone.")
        for n in range(8)
    ),
    citing(
        "late",
        "2021-01",
        "Unlike LateNet {a:[1]}, we study quaggas. Okapis, okapis, okapis, okapis and okapis.",
    ),
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return make_results(tmp_path_factory.mktemp("search") / "few", PAPERS)


@pytest.fixture(scope="module")
def lens(results):
    return Lens(results)


@pytest.mark.parametrize(
    ("query", "paper_id", "why"),
    [
        ("birdnet50", "residual", '8 papers cite it as "birdnet50"'),
        ("the BirdNet 50 paper", "residual", "8 papers cite it"),
        ("QPT3", "model", 'calls its work "QPT3"'),
        ("summarising colours", "summary", "title: summarising, colours"),
        ("pre-trained", "explore", "title: pre, trained"),
        ("dirigible", "model", "abstract: dirigible"),
        ("okapi", "late", "text: okapi"),
        ("speech", "audio", "close in meaning"),
        ("Okoro maps", "summary", "first author Okoro, Ada; title: maps"),
        ("Okoro and Mueller (2018)", "residual", "first author"),
        ("deep residual lerning for telling birds apart", "residual", "has nearly this title"),
        ("arXiv 1803.02002", "residual", "has this id"),
        ("arXiv preprint arXiv:1803.02002v2 [cs.CV] (2018)", "residual", "has this id"),
        ("PMID: 1234567", "summary", "has this id"),
        ("https://pubmed.ncbi.nlm.nih.gov/1234567/", "summary", "has this id"),
    ],
)
def test_a_query_finds_its_paper_and_says_why(lens, query, paper_id, why):
    table = lens.find(query)
    assert table.paper_id[0] == paper_id
    assert why in table.why[0]
    assert table.score.is_monotonic_decreasing


@pytest.mark.parametrize("query", ["LoRA", "xqzv", "the", "arXiv 1803.09999", "PMID 7654321"])
def test_when_nothing_fits_the_answer_is_empty_and_says_so(lens, query):
    table = lens.find(query)
    assert table.empty
    assert "Nothing in few fits" in table.attrs["about"]


def test_a_misspelt_word_is_corrected_and_the_answer_says_so(lens):
    table = lens.find("distinctve")
    assert "It is read as 'distinctive'" in table.attrs["about"]
    assert table.why[0].startswith("title: distinctive")


def test_an_author_and_a_period_narrow_the_search(lens):
    def found(*text, **options):
        return lens.find(*text, **options).paper_id.tolist()

    assert found(author="A. Okoro") == ["summary", "residual"]
    assert set(found(author="Okoro", since=2019)) == {"summary", "explore"}
    assert found(author="Okoro", since="2019-02") == ["summary"]
    assert found("maps", author="Okoro", until="2018") == []
    assert "No author" in lens.find(author="Lind").attrs["about"]
    with pytest.raises(CitelensError, match="nothing to search for"):
        lens.find(" ")


@pytest.mark.parametrize(
    ("typed", "rows"),
    [
        ("Tsung-Yi Lin", [0, 1]),
        ("lin tsungyi", [0, 1]),
        ("Lin TY", [0, 1]),
        ("Lin, T.-Y.", [0, 1]),
        ("Lin", [0, 1, 2]),
        ("Wei Lin", [2]),
        ("van der Lind", [3]),
        ("L. van der Lind", [3]),
        ("Jorg Muller", [4, 5]),
        ("Müller", [4, 5, 7]),
        ("ONeil", [6]),
        ("Laurens", [3]),
        ("Ada Lin", []),
        ("王伟", [8]),
        ("Kai Ho", [10]),
        ("", []),
    ],
)
def test_an_author_is_found_however_the_name_is_written(typed, rows):
    names = ["Tsung-Yi Lin", "Lin TY", "Lin, Wei", "Laurens van der Lind", "Jörg Müller", "J. M?ller"]
    names += ["Pat O'Neil", "Eva Mueller", "王伟", "Lin Zhao", "Senior Member, IEEE Kai Ho"]
    index = AuthorIndex(pa.chunked_array([[[name] for name in names] + [[]]]))
    assert sorted(index.papers_of(typed)) == rows


def test_the_same_names_work_as_a_paper(lens):
    names = (
        "BirdNet-50",
        "the BirdNet-50 paper",
        "Okoro residual",
        "Okoro et al. 2018",
        "arXiv:1803.02002 [cs.CV]",
    )
    for name in names:
        assert lens.resolver.resolve(name) == 0
    assert lens.resolver.resolve("Okoro deep") == 0, "Of two papers that fit, only this one is cited."
    assert lens.similar("qpt 3").query_id[0] == "model"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("TWIN", r"(?s)no single paper.*twin-1.*twin-2"),
        ("RCELL", r"(?s)mostly means a work that is not in few.*odyssey"),
        (OUTSIDE_TITLE.lower(), r"(?s)has the title.*storks"),
        ("Okoro 2019", r"no single paper"),
        ("PMID 7654321", "is not in the corpus"),
    ],
)
def test_a_name_that_may_mean_another_paper_is_refused(lens, name, message):
    with pytest.raises(CitelensError, match=message):
        lens.resolver.resolve(name)


@pytest.mark.parametrize(
    ("anchor", "name"),
    [
        ("we compare with Faster R-CNN", "Faster R-CNN"),
        ("a Feature Pyramid Network (FPN)", "FPN"),
        ("The BERT model", "BERT"),
        ("such as wav2vec 2.0 (", "wav2vec 2.0"),
        ("VGG-16 15.4% PointNet++", "PointNet++"),
        ("as was shown in", ""),
    ],
)
def test_the_name_before_a_marker(anchor, name):
    assert name_before_marker(anchor) == name


@pytest.mark.parametrize(
    "spellings",
    [
        "optimisation optimized",
        "neighbours neighboring",
        "centred centers",
        "haemoglobin hemoglobin",
        "CNNs cnn",
    ],
)
def test_spellings_and_inflections_are_one_term(spellings):
    one, other = spellings.split()
    assert terms_of(one) == terms_of(other)


def test_stored_hashes_keep_their_meaning():
    assert hash_terms(["bird"]).tolist() == [1964413539530878925]


def test_scores_are_those_of_a_plain_bm25():
    random = np.random.default_rng(0)
    words = ["owl", "wren", "hawk", "gull", "crow"]
    texts = [random.choice(words, random.integers(1, 7)).tolist() for _ in range(12)]
    index = WordIndex(index_field("title", enumerate((text, [1] * len(text)) for text in texts), len(texts)))
    weight, b = FIELDS["title"]
    expected = np.zeros(len(texts))
    for word in ("owl", "gull"):
        n = sum(word in text for text in texts)
        for row, text in enumerate(texts):
            count = weight * text.count(word) / (1 - b + b * len(text) / np.mean(list(map(len, texts))))
            idf = np.log(1 + (len(texts) - n + 0.5) / (n + 0.5))
            expected[row] += idf * count * (SATURATION + 1) / (count + SATURATION)
    np.testing.assert_allclose(index.scores(["owls and gulls", ""]), [expected, 0 * expected], rtol=1e-5)


def test_a_word_written_as_one_holds_both_parts_and_later_rows_play_no_part():
    texts = ["pretraining owls", "pre training", "training owls", "pre owls", "training training"]
    terms = [(terms_of(text), [1] * len(terms_of(text))) for text in texts]
    whole, cut = (WordIndex(index_field("title", enumerate(terms[:n]), n)) for n in (5, 3))
    match = whole.match("pre-training")
    assert match.all_in("title").tolist() == [True, True, False, False, False]
    assert match.coverage[:2] == pytest.approx(1)
    np.testing.assert_allclose(
        whole.match("pre-training", n_papers=3).scores, cut.match("pre-training").scores
    )


def test_an_index_as_of_a_month_is_that_of_a_corpus_that_ends_then(lens, tmp_path):
    build_retrieval_index(lens.results_store.corpus.as_of(parse_month("2020-12")), tmp_path / "view")
    build_retrieval_index(Corpus.open(make_corpus(tmp_path, PAPERS[:-1])), tmp_path / "cut")
    view, cut = store.load(tmp_path / "view"), store.load(tmp_path / "cut")
    np.testing.assert_equal(view, cut)
    assert not look_up_alias(view, "LateNet")
    assert retriever_of(lens.results_store).aliases("LateNet")


def test_a_topic_is_matched_by_titles_and_abstracts_alone(lens):
    ids = lens.results_store.papers.paper_id
    assert ids[topic_relevance(lens, "residual learning")[1]].tolist() == ["residual"]
    assert lens.find("quaggas").paper_id.isin(["residual", "late"]).sum() == 2
    assert not topic_relevance(lens, "quaggas")[1].any()
    assert [len(array) for array in topic_relevance(lens, "birds", n_papers=3)] == [3, 3]


def test_an_older_index_without_vectors_still_answers_and_says_so(results, tmp_path):
    copy = shutil.copytree(results, tmp_path / "results", symlinks=True)
    for part in ("search/retrieval", "vectors"):
        shutil.rmtree(copy / "few/current/latest" / part)
    table = Lens(copy).find("summarising colours")
    assert table.paper_id.tolist() == ["summary"]
    assert "by words alone" in table.attrs["about"]
    assert "Only titles and abstracts" in table.attrs["about"]
    assert Lens(copy).find("the maps of the fall of the Roman empire").empty


def test_the_command_prints_reasons_in_each_format(results):
    def output(*arguments):
        outcome = CliRunner().invoke(app, ["search", *arguments, "--results", str(results)])
        assert outcome.exit_code == 0, outcome.output
        return outcome.stdout

    assert json.loads(output("--author", "Müller", "--until", "2018", "--json"))[0]["paper_id"] == "residual"
    for output_format in ("table", "markdown", "csv"):
        assert "8 papers cite it" in output("BirdNet", "50", "--format", output_format)
        assert "residual" not in output("xqzv", "--format", output_format)
