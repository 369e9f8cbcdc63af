"""The reranker's statistics and features agree with plain loops over the citing sentences."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from builders import make_corpus

from citelens.similarity.labels import read_headings
from citelens.similarity.learned import cocitation_stats
from citelens.similarity.learned.facet_training import fit_facet_encoder
from citelens.similarity.learned.reranking import Reranker
from citelens.similarity.learned.signals import damp
from citelens.similarity.task import Task
from citelens.similarity.words import index_words
from citelens.workflow.bundle import HEADINGS


@pytest.fixture(scope="module")
def task(tmp_path_factory, records):
    root = tmp_path_factory.mktemp("features")
    index_words(make_corpus(root, records[:60]), root / "words")
    return Task.whole(root / "corpus", root / "words")


@pytest.fixture(scope="module")
def reranker(task):
    return Reranker(task, fit_facet_encoder(task, read_headings(HEADINGS), 0), True, 0)


def features_of(reranker, given, context):
    """Each feature's value by paper, for a query from after the corpus."""
    query = {"given": given, "citing": 99, "month": 24250, "context": context, "heading": ""}
    ((_, rows, features),) = reranker.candidates(pd.DataFrame([query]))
    return {name: pd.Series(values[0], rows[0]) for name, values in features.items() if values.size > 1}


def test_the_context_likelihood_is_a_smoothed_language_model_of_the_citing_sentences(
    task, reranker, monkeypatch
):
    monkeypatch.setattr(cocitation_stats, "MAX_WORD_FREQUENCY", 1)
    sentences = [
        (set(reranker.encoder.word_ids(context)), set(mentions.cited))
        for (_, context), mentions in task.mentions.groupby(["citing", "context"])
    ]
    context = task.mentions.context[0]
    found = features_of(reranker, 0, context)["context likelihood"]
    expected = np.zeros(task.n_papers)
    for paper in found.index:
        citing = [(words, 1 / len(cited)) for words, cited in sentences if paper in cited]
        length = sum(share for _, share in citing) + cocitation_stats.SMOOTHING_SENTENCES
        for word in set(reranker.encoder.word_ids(context)):
            prior = (sum(word in words for words, _ in sentences) + 1) / len(sentences)
            expected[paper] += np.log1p(
                sum(share for words, share in citing if word in words) / length / prior
            )
    assert found.std() > 0
    np.testing.assert_allclose(found, damp(expected[found.index] / 10), rtol=1e-4)


def test_enumerations_are_counted_in_the_given_paper_and_in_the_candidate(task, reranker):
    listed = task.mentions.dropna(subset="enumeration").drop_duplicates(["citing", "enumeration", "cited"])
    counts = Counter(zip(listed.citing, listed.cited, strict=True))
    given = min(set(listed.citing) & set(listed.cited))
    features = features_of(reranker, given, "")
    cites, cited_by = features["cites in an enumeration"], features["cited by, in an enumeration"]
    assert cites.any()
    assert cited_by.any()
    np.testing.assert_allclose(cites, damp([counts[given, row] for row in cites.index]), rtol=1e-5)
    np.testing.assert_allclose(cited_by, damp([counts[row, given] for row in cites.index]), rtol=1e-5)


def test_without_an_encoder_or_any_citation_the_features_are_finite(task, reranker, monkeypatch):
    nothing = reranker.cocitation_stats.compute(np.zeros(task.n_papers, bool))
    monkeypatch.setattr(reranker.cocitation_stats, "compute", lambda _: nothing)
    features = features_of(reranker, 5, task.mentions.context[0])
    assert not features["meaning"].any()
    assert [name for name, values in features.items() if not np.isfinite(values).all()] == []
