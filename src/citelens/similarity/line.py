"""Embed the citation graph with LINE (Tang et al., 2015), by SGD with negative sampling on several threads.

Beyond the published algorithm, training starts from given vectors, and may follow walks of two hops. A paper
is a node, named by its row number in the corpus.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numba
import numpy as np

from citelens.errors import CitelensError
from citelens.io.progress import track

SAMPLES_PER_BLOCK = 2**17  # A thread draws this many samples at a time, and trains on them.
NEGATIVE_SLOTS = 32  # The table that negatives are drawn from has this many slots per paper, on average.


class LineConfig(NamedTuple):
    """The hyperparameters of one run. The fields' names are those of the config's keys."""

    order: int  # With 1, linked papers come close. With 2, papers that share neighbours do.
    hops: int  # With 2, up to half of the positive samples are a neighbour's neighbour.
    rate: float  # the initial learning rate, which falls linearly to 0
    samples: float  # positive samples per link
    negatives: int  # negative samples per positive one


class Graph(NamedTuple):
    """The citation graph as edges that are sorted by source.

    Each link is an edge in both directions, or papers that cite nothing would never move. A link that is
    given twice weighs twice.
    """

    sources: np.ndarray  # [edge]
    targets: np.ndarray  # [edge]
    starts: np.ndarray  # Paper p's edges are starts[p] : starts[p + 1].
    negative_table: np.ndarray  # It holds each paper about in proportion to degree ** 0.75.

    @classmethod
    def from_links(cls, citing: np.ndarray, cited: np.ndarray, n_papers: int) -> "Graph":
        """Build the graph in which `citing[i]` and `cited[i]` are linked."""
        sources = np.append(citing, cited).astype(np.int32)
        targets = np.append(cited, citing).astype(np.int32)
        order = np.argsort(sources, kind="stable")
        degrees = np.bincount(sources, minlength=n_papers)
        cumulative_weights = np.cumsum(degrees**0.75)
        n_slots = NEGATIVE_SLOTS * n_papers
        quantiles = (np.arange(n_slots) + 0.5) / n_slots
        negative_table = np.searchsorted(cumulative_weights, quantiles * cumulative_weights[-1]).astype(
            np.int32
        )
        return cls(sources[order], targets[order], np.append(0, np.cumsum(degrees)), negative_table)

    def draw(self, random: np.random.Generator, size: int, hops: int, negatives: int) -> np.ndarray:
        """Return [size, 2 + negatives] samples: a paper, a neighbour within `hops`, then its negatives."""
        edges = random.integers(len(self.sources), size=size)
        papers, neighbours = self.sources[edges], self.targets[edges]
        if hops == 2:
            second_hop = self.targets[random.integers(self.starts[neighbours], self.starts[neighbours + 1])]
            walks_on = (random.random(size) < 0.5) & (second_hop != papers)
            neighbours = np.where(walks_on, second_hop, neighbours)
        slots = random.integers(len(self.negative_table), size=(size, negatives), dtype=np.int32)
        return np.column_stack([papers, neighbours, self.negative_table[slots]])


@numba.njit(nogil=True, fastmath=True, cache=True)
def sgd_steps(
    vectors: np.ndarray, context_vectors: np.ndarray, samples: np.ndarray, first_rate: float, last_rate: float
) -> None:
    """Take one step of gradient ascent for each sample, in place, as the learning rate changes linearly.

    With x for `vectors` and y for `context_vectors`, the objective of a sample (u, v, n1, n2, ...) is
    log sigmoid(x[u] . y[v]) + sum(log sigmoid(-x[u] . y[n])). For first-order LINE, y is x itself.
    """
    width = vectors.shape[1]
    source_before = np.empty(width, np.float32)
    source_update = np.empty(width, np.float32)
    for i in range(len(samples)):
        learning_rate = first_rate + (last_rate - first_rate) * i / len(samples)
        source = vectors[samples[i, 0]]
        for d in range(width):
            source_before[d] = source[d]
            source_update[d] = 0
        for j in range(1, samples.shape[1]):
            target = context_vectors[samples[i, j]]
            product = np.float32(0)
            for d in range(width):
                product += source_before[d] * target[d]
            is_positive = j == 1
            sigmoid = 1 / (1 + np.exp(min(30.0, max(-30.0, -float(product)))))
            step = np.float32(learning_rate * (is_positive - sigmoid))
            for d in range(width):
                source_update[d] += step * target[d]
                target[d] += step * source_before[d]
        for d in range(width):
            source[d] += source_update[d]


def train_line(
    graph: Graph, initial: np.ndarray, config: LineConfig, seed: int, threads: int = 1
) -> np.ndarray:
    """Return [paper, width] vectors that are trained from the `initial` ones.

    Threads share the vectors without locks (Hogwild), so only a run on one thread can be repeated exactly.
    """
    vectors = np.array(initial, np.float32, order="C")
    context_vectors = vectors if config.order == 1 else np.zeros_like(vectors)
    n_samples = round(config.samples * len(graph.sources) / 2)

    def train_block(start: int) -> None:
        end = min(start + SAMPLES_PER_BLOCK, n_samples)
        samples = graph.draw(np.random.default_rng([seed, start]), end - start, config.hops, config.negatives)
        first_rate = config.rate * (1 - start / n_samples)
        last_rate = config.rate * (1 - end / n_samples)
        sgd_steps(vectors, context_vectors, samples, first_rate, last_rate)

    starts = range(0, n_samples, SAMPLES_PER_BLOCK)
    with ThreadPoolExecutor(threads) as pool:
        for _ in track(pool.map(train_block, starts), "LINE blocks", len(starts)):
            pass
    if not np.isfinite(vectors).all():
        raise CitelensError(f"LINE diverged at rate {config.rate}. Lower `rate` and run again.")
    return vectors
