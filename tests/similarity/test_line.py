"""LINE's compiled kernel, its sampling of edges and negatives, and what its embeddings recover."""

import math

import numpy as np
import pytest

from citelens.similarity.line import Graph, LineConfig, sgd_steps, train_line


def plain_sgd_steps(x, y, samples, first_rate, last_rate):
    for i, (u, *targets) in enumerate(samples):
        rate = first_rate + (last_rate - first_rate) * i / len(samples)
        source, change = x[u].copy(), 0
        for j, v in enumerate(targets):
            gradient = (j == 0) - 1 / (1 + math.exp(-source @ y[v]))
            change = change + rate * gradient * y[v]
            y[v] += rate * gradient * source
        x[u] += change


@pytest.mark.parametrize("order", [1, 2])
def test_the_kernel_matches_a_plain_loop(order):
    random = np.random.default_rng(0)
    start, samples = random.normal(0, 0.5, (12, 19)), random.integers(12, size=(300, 7), dtype=np.int32)
    results = []
    for function, dtype in ((sgd_steps, np.float32), (plain_sgd_steps, np.float64)):
        x = start.astype(dtype)
        y = x if order == 1 else np.zeros_like(x)
        function(x, y, samples, 0.1, 0.01)
        results.append((x, y))
    np.testing.assert_allclose(*results, atol=1e-4)
    assert np.abs(results[0][0] - start).max() > 0.1


def test_edges_are_drawn_evenly_and_negatives_by_degree():
    star = Graph.from_links(np.array([1, 2, 3, 4]), np.zeros(4, int), n_papers=6)
    samples = star.draw(np.random.default_rng(0), 50_000, hops=1, negatives=5)
    assert np.bincount(samples[:, 0]) / 50_000 == pytest.approx([0.5, *[0.125] * 4], abs=0.01)
    weights = np.array([4, 1, 1, 1, 1]) ** 0.75
    assert np.bincount(samples[:, 2:].ravel()) / 250_000 == pytest.approx(weights / weights.sum(), abs=0.01)


@pytest.mark.parametrize("hops", [1, 2])
def test_walks_reach_as_far_as_their_hops(hops):
    path = Graph.from_links(np.arange(5), np.arange(1, 6), n_papers=6)
    samples = path.draw(np.random.default_rng(0), 1000, hops, negatives=1)
    assert set(np.abs(samples[:, 0] - samples[:, 1])) == set(range(1, hops + 1))


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("order", [1, 2])
def test_communities_draw_together_and_a_paper_without_links_keeps_its_start(order, threads):
    pairs = np.array([(a, b) for a in range(20) for b in range(a) if a // 10 == b // 10])
    start = np.random.default_rng(0).normal(0, 0.1, (21, 8)).astype(np.float32)
    x = train_line(
        Graph.from_links(*pairs.T, 21), start, LineConfig(order, 1, 0.025, 3000, 5), seed=0, threads=threads
    )
    unit = x[:20] / np.linalg.norm(x[:20], axis=1, keepdims=True)
    assert (unit[:10] @ unit[:10].T).min() > (unit[:10] @ unit[10:].T).max()
    np.testing.assert_array_equal(x[20], start[20])
