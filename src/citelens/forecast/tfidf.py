"""The `tfidf` citation forecaster: ridge regression on the TF-IDF of a paper's full text.

It is the simple baseline that the published study lacks. One model is fitted for each *subset*, which holds a
month's test papers, and the earlier papers to train on with their log(first-year citations + 1). Papers are
given as *rows*, their positions in the corpus, and a *term* is a hashed word or n-gram.
"""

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
from citelens.text.matrices import Matrix, RowStack, row_slice
from citelens.text.tfidf import document_frequency, idf, tfidf, tfidf_sharing_indices

PAPERS_PER_BATCH = 1024


def backtest(job: BacktestJob) -> pd.DataFrame:
    """Return the predictions for the job's months, fitting only those that the cache lacks."""
    assert job.prepared  # This is the folder of the papers' hashed words.
    words = RaggedArrays(job.prepared)
    subsets = {
        cache_key("forecast.tfidf", job.settings, subset.key(words.fingerprints)): subset
        for subset in job.subsets
    }
    predictions = {}
    for key in subsets:
        if entry := job.cache.get(key):
            predictions[key] = entry[0]
    uncached = {key: subset for key, subset in subsets.items() if key not in predictions}
    log.info("%d of %d months are new", len(uncached), len(subsets))
    if uncached:
        stopwatch = Stopwatch()
        forecasts = forecast_months(words, list(uncached.values()), **job.settings)
        for key, values in zip(uncached, forecasts, strict=True):
            job.cache.put(key, [values], stopwatch.lap())
            predictions[key] = values
    return job.table(predictions[key] for key in subsets)


def forecast_months(
    words: RaggedArrays, subsets: list[Subset], ngrams: int, min_papers: int, penalty: float
) -> Iterator[np.ndarray]:
    """Yield the predictions for each subset's test papers. The terms are counted once for all subsets."""
    texts = StoredTexts(words, n_papers=subsets[-1].test[-1] + 1)
    vocabulary = Vocabulary.from_texts(texts, ngrams, min_papers)
    stack = RowStack(len(vocabulary.terms) + 1)
    for start in range(0, len(texts), PAPERS_PER_BATCH):
        stack.extend(vocabulary.count(texts[start : start + PAPERS_PER_BATCH], ngrams))
    counts = stack.matrix()
    for subset in track(subsets, "months", len(subsets)):
        yield forecast(counts, subset, min_papers, penalty)


def forecast(counts: Matrix, subset: Subset, min_papers: int, penalty: float) -> np.ndarray:
    """Return the predictions for one subset's test papers, given the corpus's [row, term] counts.

    The IDF comes from the training papers alone. It is 0 for a term in fewer than `min_papers` of them.
    """
    # A slice of rows needs no copy. The papers in it that are not training papers get the sample weight 0.
    start, end = subset.train[0], subset.train[-1] + 1
    span = row_slice(counts, start, end)
    rows = subset.train - start
    sample_weight = np.zeros(end - start, np.float32)
    sample_weight[rows] = 1
    target = np.zeros(end - start, np.float32)
    target[rows] = subset.labels

    not_training = counts[np.setdiff1d(np.arange(start, end), subset.train)]
    term_weights = idf(document_frequency(span) - document_frequency(not_training), len(rows), min_papers)
    block = Block(tfidf_sharing_indices(span, term_weights))
    dual = solve([block], target, sample_weight, penalty, "forecast.tfidf.penalty")
    coefficients = block.coefficients(dual)
    intercept = np.mean(subset.labels - (block.matrix @ coefficients)[rows])
    return tfidf(counts[subset.test], term_weights) @ coefficients + intercept
