"""Ridge regression on TF-IDF of the full text: the baseline that the study lacks."""

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge

from citelens.corpus.pieces import Pieces
from citelens.forecast.subsets import Subset
from citelens.forecast.terms import Text, count_terms
from citelens.matrices import Matrix
from citelens.progress import track


def backtest(
    words: Pieces, subsets: list[Subset], ngrams: int, min_papers: int, penalty: float
) -> list[np.ndarray]:
    counts = count_terms((Text.stored(words, row) for row in range(subsets[-1].test[-1] + 1)), ngrams)
    return [_forecast(counts, s, min_papers, penalty) for s in track(subsets, "months", len(subsets))]


def _forecast(counts: Matrix, subset: Subset, min_papers: int, penalty: float) -> np.ndarray:
    """The vocabulary and its weights come from the training papers alone."""
    train, test = counts[subset.train], counts[subset.test]
    vocabulary = np.flatnonzero(np.bincount(train.indices) >= min_papers)
    if not len(vocabulary):
        return np.full(len(subset.test), subset.labels.mean())
    weights = TfidfTransformer(sublinear_tf=True)
    ridge = Ridge(penalty, solver="sparse_cg").fit(weights.fit_transform(train[:, vocabulary]), subset.labels)
    return ridge.predict(weights.transform(test[:, vocabulary]))
