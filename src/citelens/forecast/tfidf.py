"""Ridge regression on TF-IDF of the full text: the baseline that the study lacks."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from citelens.forecast.job import BacktestJob
from citelens.forecast.ridge import Block, solve
from citelens.forecast.subsets import Subset
from citelens.forecast.terms import StoredTexts
from citelens.forecast.vocabulary import Vocabulary
from citelens.io.cache import cache_key
from citelens.io.costs import Stopwatch
from citelens.io.progress import log, track
from citelens.io.ragged import RaggedArrays
from citelens.text.matrices import Matrix, RowStack, row_blocks, row_slice, with_data
from citelens.text.tfidf import document_frequency, idf

AT_ONCE = 1024


def backtest(job: BacktestJob) -> pd.DataFrame:
    """Return the predictions for the job's months, fitting only those that the cache lacks."""
    assert job.prepared
    words = RaggedArrays(job.prepared)
    keys = [
        cache_key("forecast.tfidf", job.settings, subset.key(words.fingerprints)) for subset in job.subsets
    ]
    predictions = {key: entry[0] for key in keys if (entry := job.cache.get(key))}
    new = {key: subset for key, subset in zip(keys, job.subsets, strict=True) if key not in predictions}
    log.info("%d of %d months are new", len(new), len(keys))
    if new:
        stopwatch = Stopwatch()
        for key, values in zip(new, forecast_months(words, list(new.values()), **job.settings), strict=True):
            job.cache.put(key, [values], stopwatch.lap())
            predictions[key] = values
    return job.table(predictions[key] for key in keys)


def forecast_months(
    words: RaggedArrays, subsets: list[Subset], ngrams: int, min_papers: int, penalty: float
) -> Iterator[np.ndarray]:
    texts = StoredTexts(words, subsets[-1].test[-1] + 1)
    vocabulary = Vocabulary.of(texts, ngrams, min_papers)
    stack = RowStack(len(vocabulary.terms) + 1)
    for start in range(0, len(texts), AT_ONCE):
        counts = vocabulary.count(texts[start : start + AT_ONCE], ngrams)
        stack.extend(with_data(counts, 1 + np.log(counts.data)))
    frequencies = stack.matrix()
    for subset in track(subsets, "months", len(subsets)):
        yield forecast(frequencies, subset, min_papers, penalty)


def forecast(frequencies: Matrix, subset: Subset, min_papers: int, penalty: float) -> np.ndarray:
    """The terms' weights come from the training papers alone."""
    first, end = subset.train[0], subset.train[-1] + 1
    span, rows = row_slice(frequencies, first, end), subset.train - first
    others = frequencies[np.setdiff1d(np.arange(first, end), subset.train)]
    weights = idf(document_frequency(span) - document_frequency(others), len(rows), min_papers)

    used, target = np.zeros((2, end - first), np.float32)
    used[rows], target[rows] = 1, subset.labels
    block = Block(_weighted(span, weights))
    found = block.coefficients(solve([block], target, used, penalty))
    return _weighted(frequencies[subset.test], weights) @ found + np.mean(
        subset.labels - (block.matrix @ found)[rows]
    )


def _weighted(frequencies: Matrix, weights: np.ndarray) -> Matrix:
    """In unit rows. Only the values are copied."""
    weighted = row_slice(frequencies, 0, frequencies.shape[0])
    weighted.data = weighted.data.copy()
    for own in row_blocks(weighted):
        own.data *= weights.take(own.indices)
        lengths = np.sqrt(
            with_data(own, own.data**2) @ np.ones_like(weights)
        )  # a sum that zeros leave as it is
        own.data /= np.repeat(lengths + 1e-20, np.diff(own.indptr))
    return weighted
