"""The reranker's test against the text ranking, and its features where months are unknown or outliers."""

import numpy as np
import pandas as pd
import pytest
from builders import make_corpus, paper
from scipy import stats

from citelens.config.facets import Queries
from citelens.corpus.view import Corpus
from citelens.embedding.papers import corpus_sentences
from citelens.search.facet_similarity import FacetSimilarity
from citelens.search.profile_index import build_profile_index
from citelens.search.reranker_choice import PAPER
from citelens.search.validation import compare_with_text_ranking, held_out_queries, paired_test
from citelens.similarity.labels import read_headings
from citelens.similarity.learned.facet_training import fit_facet_encoder
from citelens.similarity.learned.network import forward
from citelens.similarity.learned.network_training import train_network
from citelens.similarity.learned.recency import recency_weights
from citelens.similarity.learned.reranking import Reranker
from citelens.similarity.learned.training_queries import temporal_splits
from citelens.similarity.queries import draw_later
from citelens.similarity.task import Task
from citelens.similarity.words import index_words
from citelens.text.months import UNKNOWN
from citelens.workflow.bundle import HEADINGS


def whole_task(root, records):
    index_words(make_corpus(root, records), root / "words")
    return Task.whole(root / "corpus", root / "words")


def reranker_of(task):
    return Reranker(task, fit_facet_encoder(task, read_headings(HEADINGS), 0), for_later_queries=True, seed=0)


def test_held_out_papers_are_not_trained_on_and_an_untrained_network_loses(tmp_path, records):
    task = whole_task(tmp_path, records)
    queries = held_out_queries(task, 0)
    task = task.holding_out(queries)
    assert len(queries) >= 100
    assert queries.given.is_unique
    assert not set(task.training_pairs.citing) & set(queries.citing)
    reranker = reranker_of(task)
    features, answers = next(reranker.training_queries())
    layers = train_network([(features, np.roll(answers, 7, axis=1))], 0)  # from wrong answers
    sentences = corpus_sentences(Corpus.open(tmp_path / "corpus"))
    profiles = build_profile_index(sentences, None, len(task.training_pairs))
    similarity = FacetSimilarity(reranker.transposed_papers, profiles)
    result = compare_with_text_ranking(reranker, layers, similarity, queries)["kinds"][PAPER]
    assert result["text"] > result["reranker"]
    assert not result["use_reranker"]


@pytest.mark.parametrize(
    ("gain", "noise", "wins"), [(0.1, 0.1, True), (0.005, 0.001, False), (0.02, 0.3, False)]
)
def test_a_gain_must_be_both_sure_and_large_over_citing_papers(gain, noise, wins):
    gains = gain + noise * np.tile([-1, 1], 20)
    result = paired_test(0.4 + gains.repeat(50), np.full(2000, 0.4), pd.Series(np.arange(40).repeat(50)))
    assert result["use_reranker"] is wins
    assert result["gain_interval"] == pytest.approx(stats.ttest_1samp(gains, 0).confidence_interval())


def test_an_unknown_month_gives_no_age(tmp_path, records):
    task = whole_task(tmp_path, [r | {"month": None} if row % 2 else r for row, r in enumerate(records[:60])])
    months = [task.months[29] + 3, UNKNOWN]
    queries = pd.DataFrame({"given": 0, "citing": 60, "month": months, "context": "", "heading": ""})
    ((_, rows, features),) = reranker_of(task).candidates(queries)
    is_dated = task.months[rows[0]] != UNKNOWN
    assert features["age"][0, is_dated] == pytest.approx(np.log1p(months[0] - task.months[rows[0, is_dated]]))
    for name in ("age", "age if negative", "age below 0", "age gap", "age gap's sign"):
        assert np.isnan(features[name][0, ~is_dated]).all()
    assert np.isnan(features["age"][1]).all()


def test_an_undated_citation_is_neither_recent_nor_old():
    weights = recency_weights(np.array([100, 91, UNKNOWN]), np.array([100, UNKNOWN]))
    assert weights[:, 0] == pytest.approx([1, 1 / np.e, (1 + 1 / np.e) / 2])
    assert np.isnan(weights[:, 1]).all()


def test_a_feature_that_was_constant_or_missing_in_training_changes_no_score():
    features = np.random.default_rng(0).random((32, 50, 3)).astype(np.float16)
    features[..., 1:] = 0, np.nan
    layers = train_network([(features, features[..., 0] > 0.9)], 0)
    seen = features.copy()
    seen[..., 1:] = 5
    assert forward(layers, features).std() > 0
    np.testing.assert_array_equal(forward(layers, seen), forward(layers, features))


def test_a_late_outlier_moves_neither_the_later_queries_nor_the_periods(tmp_path, records):
    found = []
    for name, papers in (("regular", records), ("outlier", [*records, paper("outlier", "2024-03")])):
        task = whole_task(tmp_path / name, papers)
        periods = [period.n_known for period in temporal_splits(task, np.ones(task.n_papers, bool))]
        queries = draw_later(Corpus.open(tmp_path / name / "corpus"), Queries(test=40, dev=20), 0)
        found.append((periods, queries.values.tolist()))
    assert found[0] == found[1]
    assert len(found[0][1]) == 60
