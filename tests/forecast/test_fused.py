"""The `fused` and `tfidf` forecasters, against scikit-learn and on papers with a planted quality."""

import numpy as np
import pandas as pd
import pytest
from builders import make_corpus
from scipy import sparse, stats
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from citelens.config.forecast import Forecast, Fused
from citelens.corpus.view import Corpus
from citelens.errors import CitelensError
from citelens.forecast import ridge, tfidf
from citelens.forecast.fused import fitting
from citelens.forecast.fused.calibration import calibrate
from citelens.forecast.fused.history import AUTHORS, THEMES, HistoryFeatures
from citelens.forecast.fused.linear import expand_features
from citelens.forecast.fused.negative_binomial import NegativeBinomial
from citelens.forecast.fused.walk_forward import WalkForward
from citelens.forecast.subsets import final_labels, make_subset
from citelens.forecast.terms import HashedText, StoredTexts, count_terms, hash_papers
from citelens.io.cache import Cache
from citelens.io.ragged import RaggedArrays
from citelens.text import tfidf as weighting
from citelens.text.months import parse_month

T = parse_month("2020-04")


def walk(folder, method="fused", encoder=None):
    return WalkForward(Corpus.open(folder / "corpus"), folder / "terms", T, method, Forecast(), encoder)


def forecasts(folder, method="fused", encoder=None):
    return pd.concat(table for *_, table in walk(folder, method, encoder).forecasts(range(T - 5, T + 1)))


def rebuilt(root, records):
    hash_papers(make_corpus(root, records), root / "terms")
    return root


@pytest.mark.parametrize("ngrams", [1, 2, 3])
def test_hashed_terms_give_scikit_learns_products(ngrams):
    texts = ["Deep nets, deep trees and DEEP nets.", "nets deep a trees", "étude", ""]
    plain = CountVectorizer(ngram_range=(1, ngrams)).fit_transform(texts)
    hashed = count_terms((HashedText.of([text]) for text in texts), ngrams)
    np.testing.assert_array_equal((hashed @ hashed.T).toarray(), (plain @ plain.T).toarray())


def test_each_of_the_88_features_has_a_distinct_name_and_a_theme(results):
    corpus, run = Corpus.open(results / "field/corpus"), walk(results / "field")
    rows = np.flatnonzero(corpus.papers.month == T)
    papers = run.attributes.slice(rows[0], rows[-1] + 1)
    history = HistoryFeatures(corpus, run.attributes, T)
    by_theme = history.features_by_theme(papers, history.abstract_neighbours(papers))
    assert tuple(by_theme) == THEMES
    assert [len(features) for features in by_theme.values()] == [9, 14, 26, 16, 23]
    named = {name: values for features in by_theme.values() for name, values in features.items()}
    assert len(named) == 88

    # The model reads them in this order, each under its theme.
    np.testing.assert_array_equal(run.design.features[rows].T, np.array(list(named.values()), np.float32))
    assert all(name in by_theme[THEMES[theme]] for name, theme in zip(named, run.design.themes, strict=True))
    np.testing.assert_allclose(named["log_authors"], np.log1p(2))


def test_the_fit_is_scikit_learns_weighted_ridge(results):
    design, settings = walk(results / "field").design, Fused()
    subset = make_subset(Corpus.open(results / "field/corpus"), T, 60, "complement")
    feature_mask = np.ones(len(design.themes), bool)
    model = fitting.fit(design, subset, settings, feature_mask, Cache(), "")
    dense = expand_features(design.features, model.feature_mean, model.feature_inverse_std)
    dense *= (settings.feature_weight / len(feature_mask)) ** 0.5
    inputs = sparse.hstack([dense, design.works * settings.reference_weight**0.5, design.text]).toarray()
    target = fitting.regression_target(subset)
    weights = fitting.sample_weight(subset.ages, settings.half_life)
    plain = Ridge(settings.penalty).fit(inputs[subset.train], target, weights).predict(inputs[subset.test])
    scores = model.contributions(design).sum(1)[subset.test] + np.average(target, weights=weights)
    np.testing.assert_allclose(scores, plain, atol=0.01)


def test_tfidf_is_scikit_learns_ridge_on_its_tfidf(results):
    words = RaggedArrays(results / "field/terms")
    subset = make_subset(Corpus.open(results / "field/corpus"), T, 20, "complement")
    subset = subset._replace(train=subset.train[::2], labels=subset.labels[::2])  # with gaps
    counts = count_terms(StoredTexts(words, subset.test[-1] + 1), 2)
    counts = counts[:, np.flatnonzero(np.bincount(counts[subset.train].indices) >= 3)]
    plain = make_pipeline(TfidfTransformer(sublinear_tf=True), Ridge(0.5)).fit(
        counts[subset.train], subset.labels
    )
    (ours,) = tfidf.forecast_months(words, [subset], 2, 3, 0.5)
    np.testing.assert_allclose(ours, plain.predict(counts[subset.test]), atol=0.005)


def test_a_small_penalty_converges_and_a_hopeless_one_names_its_setting(results):
    """Single words of this small vocabulary give nearly dependent rows, which need thousands of passes."""
    words = RaggedArrays(results / "field/terms")
    subset = make_subset(Corpus.open(results / "field/corpus"), T, 60, "complement")
    counts = count_terms(StoredTexts(words, subset.test[-1] + 1), 1)
    counts = counts[:, np.flatnonzero(np.bincount(counts[subset.train].indices) >= 3)].astype(float)
    plain = make_pipeline(TfidfTransformer(sublinear_tf=True), Ridge(0.001, tol=1e-8))
    plain.fit(counts[subset.train], subset.labels)
    (ours,) = tfidf.forecast_months(words, [subset], 1, 3, 0.001)
    np.testing.assert_allclose(ours, plain.predict(counts[subset.test]), atol=0.02)
    with pytest.raises(CitelensError, match=r"did not converge.*Raise forecast\.tfidf\.penalty"):
        next(tfidf.forecast_months(words, [subset], 1, 3, 1e-9))


def test_an_unconverged_fused_fit_names_its_setting(results, monkeypatch):
    monkeypatch.setattr(ridge, "MAX_PASSES", 2)
    with pytest.raises(CitelensError, match=r"did not converge.*Raise forecast\.fused\.penalty"):
        walk(results / "field").fit_linear(T)


@pytest.mark.parametrize("label", [0, 0.7])
def test_the_ridge_converges_on_equal_labels(label):
    block = ridge.Block(sparse.random(50, 20, 0.3, "csr", np.float32, random_state=0))
    weights = np.linspace(0.1, 1, 50, dtype=np.float32)
    dual = ridge.solve([block], np.full(50, label, np.float32), weights, 1.0, "penalty")
    np.testing.assert_allclose(block.coefficients(dual), 0, atol=1e-6)


def test_tfidf_with_shared_indices_has_the_same_values(monkeypatch):
    monkeypatch.setattr(weighting, "CACHED_VALUES", 500)  # This makes several blocks.
    counts = sparse.csr_matrix(np.random.default_rng(0).poisson(0.5, (40, 300)), dtype=np.float32)
    weights = weighting.idf(weighting.document_frequency(counts), 40, min_frequency=15)
    assert 0 < np.count_nonzero(weights) < len(weights)
    shared = weighting.tfidf_sharing_indices(counts, weights)
    assert np.shares_memory(shared.indices, counts.indices)
    np.testing.assert_array_equal(shared.toarray(), weighting.tfidf(counts, weights).toarray())


def test_it_finds_the_planted_quality_and_its_reasons_add_up(results):
    labels, table = final_labels(Corpus.open(results / "field/corpus")), forecasts(results / "field")
    assert stats.spearmanr(table.prediction, labels[table.row]).statistic > 0.6
    ((_, model, table),) = walk(results / "field").forecasts([T])
    totals = [sum(reason["effect"] for reason in reasons) for reasons in table.reasons]
    np.testing.assert_allclose(
        np.log(table.expected), model.distribution.intercept + np.array(totals), atol=1e-4
    )
    sizes = pd.DataFrame(table.reasons.explode().tolist()).groupby("section").effect.std()
    assert sizes[0] < sizes[1:].min()  # the quality shows in the sections, never in the abstract


def test_without_authors_no_name_matters(tmp_path, results, published):
    renamed = rebuilt(
        tmp_path, [record | {"authors": [f"Name{i % 5} X"]} for i, record in enumerate(published)]
    )
    for method in ("fused", "fused_no_authors"):
        one, other = (forecasts(folder, method) for folder in (results / "field", renamed))
        assert one.prediction.equals(other.prediction) == (method == "fused_no_authors")
    assert AUTHORS not in str(one.reasons.tolist())


def test_links_made_by_revised_texts_do_not_shape_fused_v1(tmp_path, published):
    """The revised papers are too old to be trained on or compared with, so only their links could matter."""
    old = [record | {"version": 2, "month": "2014-06"} for record in published[-40:]]
    earliest = [record | {"month": "2014-01"} for record in published[:30]]
    cited = [[{"title": record["title"]} for record in part] for part in (earliest[:15], earliest[15:])]
    folders = [
        rebuilt(
            tmp_path / str(i), [*earliest, *(r | {"references": references} for r in old), *published[30:-40]]
        )
        for i, references in enumerate(cited)
    ]
    for method in ("fused", "fused_v1"):
        one, other = (walk(folder, method).design.features[-100:] for folder in folders)
        assert np.array_equal(one, other) == (method == "fused_v1")


def test_an_informative_encoder_is_used_and_a_random_one_is_not(results):
    labels = final_labels(Corpus.open(results / "field/corpus"))

    def error(encoder):
        table = forecasts(results / "field", "history", encoder)
        return np.mean((table.prediction - labels[table.row]) ** 2)

    assert error(pd.Series(labels)) < 0.5 * error(None)
    assert error(pd.Series(np.random.default_rng(0).normal(size=len(labels)))) < 1.1 * error(None)


@pytest.mark.parametrize("intercept", [0.5, 5])
def test_intervals_and_predictions_follow_the_distribution(intercept):
    scores = np.random.default_rng(0).normal(0, 0.5, 20_000)
    counts = stats.nbinom.rvs(1.2, 1.2 / (1.2 + np.exp(intercept + 1.5 * scores)), random_state=0)
    table = NegativeBinomial(intercept, 1.5, 1.2, -2, 2).forecast(scores[:4000])
    assert np.mean((table.low <= counts[:4000]) & (counts[:4000] <= table.high)) == pytest.approx(
        0.8, abs=0.025
    )
    assert table.prediction.mean() == pytest.approx(np.log1p(counts).mean(), abs=0.04)


def test_calibration_recovers_the_truth_from_unfinished_years():
    random, months = np.random.default_rng(0), np.repeat(np.arange(T - 48, T), 150)
    scores = random.normal(0, 0.5, len(months))
    cited = np.repeat(np.arange(len(months)), random.poisson(random.gamma(2, np.exp(1 + 1.4 * scores) / 2)))
    dates = months[cited] + random.choice(13, len(cited), p=np.arange(1, 14) / 91)
    papers = pd.DataFrame({"month": months, "known": months, "labelled": True})
    citations = pd.DataFrame(
        {"citing": -1, "cited": cited, "month": dates, "year": dates // 12, "known": dates}
    )
    rows = np.flatnonzero(months >= T - 24)
    distribution, _ = calibrate(
        Corpus(None, T, papers, citations).as_of(T),
        rows,
        rows,
        months[rows],
        scores,
        np.zeros(len(scores)),
    )
    assert (distribution.intercept, distribution.slope, distribution.shape) == pytest.approx(
        (1, 1.4, 2), rel=0.15
    )
    assert distribution.forecast(scores).top_chance.mean() == pytest.approx(0.1, abs=0.02)
