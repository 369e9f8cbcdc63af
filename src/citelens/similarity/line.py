"""LINE (Tang et al., 2015) from given start vectors, with optional two-hop walks, on several threads."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numba
import numpy as np

from citelens.errors import CitelensError
from citelens.io.progress import track

BLOCK = 2**17
NEGATIVE_SLOTS = 32  # per paper, on average, in the table that negatives are drawn from


class LineConfig(NamedTuple):
    order: int
    hops: int
    rate: float
    samples: float  # per link
    negatives: int


class Graph(NamedTuple):
    """Symmetrised, or papers that cite nothing would never move. A link given twice weighs twice."""

    sources: np.ndarray
    targets: np.ndarray
    starts: np.ndarray  # paper p's edges are starts[p] : starts[p + 1]
    negatives: np.ndarray  # each paper about in proportion to degree ** 0.75

    @classmethod
    def from_links(cls, citing: np.ndarray, cited: np.ndarray, n_papers: int) -> "Graph":
        sources, targets = (
            np.append(citing, cited).astype(np.int32),
            np.append(cited, citing).astype(np.int32),
        )
        order, degrees = np.argsort(sources, kind="stable"), np.bincount(sources, minlength=n_papers)
        shares = np.cumsum(degrees**0.75)
        slots = NEGATIVE_SLOTS * n_papers
        negatives = np.searchsorted(shares, (np.arange(slots) + 0.5) / slots * shares[-1]).astype(np.int32)
        return cls(sources[order], targets[order], np.append(0, np.cumsum(degrees)), negatives)

    def draw(self, random: np.random.Generator, size: int, hops: int, negatives: int) -> np.ndarray:
        """[sample, 2 + negatives]: a paper, a neighbour within `hops`, and papers to move away from."""
        edges = random.integers(len(self.sources), size=size)
        u, v = self.sources[edges], self.targets[edges]
        if hops == 2:
            onward = self.targets[random.integers(self.starts[v], self.starts[v + 1])]
            v = np.where((random.random(size) < 0.5) & (onward != u), onward, v)
        others = self.negatives[random.integers(len(self.negatives), size=(size, negatives), dtype=np.int32)]
        return np.column_stack([u, v, others])


@numba.njit(nogil=True, fastmath=True, cache=True)
def ascend(x: np.ndarray, y: np.ndarray, samples: np.ndarray, first_rate: float, last_rate: float) -> None:
    """For each sample (u, v, n...), ascend log s(x_u.y_v) + sum log s(-x_u.y_n). First order has y = x."""
    width = x.shape[1]
    u, change = np.empty(width, np.float32), np.empty(width, np.float32)
    for i in range(len(samples)):
        rate = first_rate + (last_rate - first_rate) * i / len(samples)
        source = x[samples[i, 0]]
        for d in range(width):
            u[d], change[d] = source[d], 0
        for j in range(1, samples.shape[1]):
            target = y[samples[i, j]]
            product = np.float32(0)
            for d in range(width):
                product += u[d] * target[d]
            step = np.float32(rate * ((j == 1) - 1 / (1 + np.exp(min(30.0, max(-30.0, -float(product)))))))
            for d in range(width):
                change[d] += step * target[d]
                target[d] += step * u[d]
        for d in range(width):
            source[d] += change[d]


def train_line(graph: Graph, start: np.ndarray, point: LineConfig, seed: int, threads: int = 1) -> np.ndarray:
    """Threads share the vectors without locks, so only one thread repeats a run exactly."""
    x = np.array(start, np.float32, order="C")
    y = x if point.order == 1 else np.zeros_like(x)
    total = round(point.samples * len(graph.sources) / 2)

    def learn(first: int) -> None:
        last = min(first + BLOCK, total)
        samples = graph.draw(np.random.default_rng([seed, first]), last - first, point.hops, point.negatives)
        ascend(x, y, samples, point.rate * (1 - first / total), point.rate * (1 - last / total))

    blocks = range(0, total, BLOCK)
    with ThreadPoolExecutor(threads) as pool:
        for _ in track(pool.map(learn, blocks), "LINE blocks", len(blocks)):
            pass
    if not np.isfinite(x).all():
        raise CitelensError(f"LINE diverged at rate {point.rate}. Lower `rate` and run again.")
    return x
