"""No ranker may see a hidden link, its markers, or under `later` anything after the cutoff."""

from copy import deepcopy

import numpy as np
import pytest
from builders import make_corpus, make_vectors, paragraph

from citelens.config.facets import Facets, Queries
from citelens.config.root import validate
from citelens.corpus.view import Corpus
from citelens.embedding.papers import load_paper_vectors
from citelens.plugins import load_methods
from citelens.similarity.classifier import FacetClassifier
from citelens.similarity.facet_vectors import learn_facets
from citelens.similarity.labels import read_headings
from citelens.similarity.learned.facet_training import fit_facet_encoder, learn_profiles
from citelens.similarity.learned.reranking import Reranker
from citelens.similarity.queries import write_queries
from citelens.similarity.rankers import RankerInputs
from citelens.similarity.task import Task, read_queries
from citelens.similarity.word_vectors import train_word_vectors
from citelens.similarity.words import index_words, split_words
from citelens.workflow.bundle import HEADINGS

CLASSIFIER = {"dimension": 8, "buckets": 100, "folds": 2, "epochs": 1}
SETTINGS = Facets(
    word_vectors={"dimension": 8, "epochs": 1, "buckets": 50},
    section_classifier=CLASSIFIER,
    context_classifier=CLASSIFIER,
    line={"dimension": 8},
)


def with_named_markers(record):
    """Author-year markers that name the cited paper, and a further mention of every reference."""
    record = deepcopy(record)
    names = {r["key"]: f"Author{r['title'].split()[2][:-1]}x 2001" for r in record["references"]}
    for section in record["sections"]:
        for own in section["paragraphs"]:
            if cites := own.get("cites"):
                markers = "; ".join(f"{{{key}:{names[key]}}}" for _, _, key in cites)
                own |= paragraph(f"{own['text'][: cites[0][0]]}({markers}).")
    for key, name in names.items():
        record["sections"][0]["paragraphs"].append(paragraph(f"We follow {{{key}:{name}}} here."))
    return record


def all_scores(root, records, queries, name):
    """Every ranker's score for every query and paper. The links come from a table and from the references."""
    titles = {record["title"]: record["id"] for record in records}
    rows = [
        f"{r['id']},{titles[ref['title']]}"
        for r in records
        for ref in r["references"]
        if ref["title"] in titles
    ]
    corpus = make_corpus(
        root, map(with_named_markers, records), citations_csv="\n".join(["citing,cited", *rows])
    )
    queries.to_parquet(root / "queries")
    index_words(corpus, root / "words")
    task = Task.open(corpus, root / "words", root / "queries", name)
    assert not any(word.startswith("author") for word in task.words.vocabulary)
    assert "hidden" not in task.queries
    assert not task.queries.context.str.contains("Author").any()
    train_word_vectors(task, SETTINGS.word_vectors, 0, 1, root / "word_vectors.npz")
    outputs = (root / "facets.npz", root / "summary")
    learn_facets(task, root / "word_vectors.npz", HEADINGS, SETTINGS, 1, *outputs)
    learn_profiles(task, HEADINGS, 0, root / "profiles")
    sentence_vectors = load_paper_vectors(make_vectors(root, corpus))
    methods = load_methods(validate({"corpora": {"demo": {"synthetic": {}}}, "facets": SETTINGS.plain()}))
    scores = {}
    for ranker, method in methods.rankers.items():
        settings = method.fixed_settings | next(iter(method.points.values()))
        inputs = RankerInputs(settings, root / str(method.entry.vectors), 0, 1, sentence_vectors)
        scores[ranker] = method.entry.fit(task, inputs)(task.queries)
        assert np.isfinite(scores[ranker]).all()
        assert scores[ranker].std() > 0
    return scores


@pytest.fixture
def drawn(tmp_path, records):
    corpus = make_corpus(tmp_path, map(with_named_markers, records))
    write_queries(
        corpus, tmp_path / "queries", tmp_path / "plan", ["sampled", "later"], Queries(test=40, dev=20), 0
    )
    assert list(Corpus.open(corpus).papers.paper_id) == [record["id"] for record in records]
    return tmp_path / "queries"


def test_every_feature_of_the_reranker_varies_here_so_that_a_leak_through_it_would_show(tmp_path, drawn):
    corpus = tmp_path / "corpus"
    index_words(corpus, tmp_path / "words")
    task = Task.open(corpus, tmp_path / "words", drawn, "sampled")
    fitted = fit_facet_encoder(task, read_headings(HEADINGS), 0)
    reranker = Reranker(task, fitted, False, 0, load_paper_vectors(make_vectors(tmp_path, corpus)))
    batches = [features for _, _, features in reranker.candidates(task.queries)]
    # The others describe only the query.
    of_candidates = [name for name, values in batches[0].items() if values.shape[1] > 1]
    constant = [name for name in of_candidates if not any(np.nanstd(batch[name]) > 0 for batch in batches)]
    assert constant == []


def test_no_ranker_changes_when_the_hidden_papers_are_others(tmp_path, records, drawn):
    queries, changed = read_queries(drawn, "sampled"), deepcopy(records)
    replacements = {}
    for citing, hidden in queries[["citing", "hidden"]].explode("hidden").drop_duplicates().values:
        references = {reference["title"]: reference for reference in changed[citing]["references"]}
        taken = {*references, *(reference["title"] for reference in records[citing]["references"])}
        other = next(row for row in range(citing) if records[row]["title"] not in taken)
        references[records[hidden]["title"]]["title"] = records[other]["title"]
        replacements[citing, hidden] = other
    moved = queries.assign(
        hidden=[[replacements[q.citing, row] for row in q.hidden] for q in queries.itertuples()]
    )

    expected = all_scores(tmp_path / "one", records, queries, "sampled")
    np.testing.assert_equal(all_scores(tmp_path / "other", changed, moved, "sampled"), expected)
    # The test can tell: with the same links left in view, the graph rankers do change.
    seen = all_scores(tmp_path / "seen", changed, queries, "sampled")
    assert not any(
        np.array_equal(seen[name], expected[name])
        for name in ("line", "facet_line", "cocitation", "reranked")
    )


def test_no_ranker_under_later_changes_with_the_papers_after_the_cutoff(tmp_path, records, drawn):
    queries = read_queries(drawn, "later")
    known = len(Corpus.open(tmp_path / "corpus").as_of(queries.until[0]))
    later = zip(records[known:], records[50:], strict=False)
    changed = records[:known] + [
        other | {key: own[key] for key in ("id", "month", "title")} for own, other in later
    ]
    expected = all_scores(tmp_path / "one", records, queries, "later")
    np.testing.assert_equal(all_scores(tmp_path / "other", changed, queries, "later"), expected)
    assert expected["line"].shape == (len(queries), known)


def test_a_querys_own_citing_paper_teaches_the_reranker_nothing(tmp_path, records, drawn):
    queries = read_queries(drawn, "sampled")
    query = queries.loc[[queries.citing.idxmax()]]
    citing, changed = query.citing.item(), deepcopy(records)
    listed = {records[row]["title"] for row in [query.given.item(), *query.hidden.item()]}
    unused = (r["title"] for r in records[:citing] if r["title"] not in str(records[citing]["references"]))
    for reference in changed[citing]["references"]:
        if reference["title"] not in listed:
            reference["title"] = next(unused)
    one, other = (
        all_scores(tmp_path / name, own, query.reset_index(drop=True), "sampled")
        for name, own in (("one", records), ("other", changed))
    )
    assert not np.array_equal(one["cocitation"], other["cocitation"])
    for ranker in ("facet_learned", "reranked"):
        np.testing.assert_array_equal(np.delete(one[ranker], citing), np.delete(other[ranker], citing))


def test_the_context_classifier_learns_from_no_query_s_sentence(tmp_path, drawn, monkeypatch):
    learned, fit = set(), FacetClassifier.fit

    def recording_fit(self, texts, facets, chosen):
        learned.update(texts[i] for i in chosen)
        fit(self, texts, facets, chosen)

    monkeypatch.setattr(FacetClassifier, "fit", recording_fit)
    index_words(tmp_path / "corpus", tmp_path / "words")
    task = Task.open(tmp_path / "corpus", tmp_path / "words", drawn, "sampled")
    learn_facets(task, None, HEADINGS, SETTINGS, 1, tmp_path / "facets.npz", tmp_path / "summary")
    is_query = task.mentions.context.isin(task.queries.context)
    is_learned = task.mentions.context.map(lambda context: " ".join(split_words(context))).isin(learned)
    assert is_query.sum() >= 50
    assert not is_learned[is_query].any()
    assert is_learned[~is_query].all()
