"""Ridge regression on TF-IDF of the full text: the baseline that the study lacks."""

from collections.abc import Iterator

import numpy as np

from citelens.corpus.pieces import Pieces
from citelens.forecast.ridge import Block, Ridge
from citelens.forecast.subsets import Subset
from citelens.forecast.terms import StoredTexts, Vocabulary
from citelens.matrices import Matrix, RowStack, holders, rarity, row_blocks, row_range, with_data
from citelens.progress import track

TOLERANCE = 1e-4
AT_ONCE = 1024


def backtest(
    words: Pieces, subsets: list[Subset], ngrams: int, min_papers: int, penalty: float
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
    """The terms' weights come from the training papers alone. They are applied to vectors, not to a copy."""
    first, end = subset.train[0], subset.train[-1] + 1
    span, rows = row_range(frequencies, first, end), subset.train - first
    others = frequencies[np.setdiff1d(np.arange(first, end), subset.train)]
    weights = rarity(holders(span) - holders(others), len(rows), min_papers)

    def weighted(matrix: Matrix) -> Block:
        squares = [with_data(own, own.data**2) @ weights**2 for own in row_blocks(matrix)]
        scale, plain = 1 / np.sqrt(np.concatenate(squares) + 1e-20), Block.of(matrix)
        scale[scale > 1e9] = 0  # a paper without a known term
        return Block(
            lambda own: scale * plain.times(weights * own), lambda own: weights * plain.pulled(scale * own)
        )

    used, target = np.zeros((2, end - first), np.float32)
    used[rows], target[rows] = 1, subset.labels
    ridge = Ridge([weighted(span)], used, penalty)
    found = ridge.coefficients(ridge.solve(target, TOLERANCE))
    return weighted(frequencies[subset.test]).times(found[0]) + np.mean(
        subset.labels - ridge.fitted(found)[rows]
    )
