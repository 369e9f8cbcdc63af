"""Lay the corpus out as a two-dimensional map with regions, which the explorer shows."""

from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from citelens.text.matrices import top_k_columns

N_LANDMARKS = 2500  # t-SNE runs on this many papers.
MIN_PARALLEL_LANDMARKS = 500  # With fewer, the threads spend most of their time waiting for each other.
N_NEIGHBOURS = 5  # Each paper is put among this many of its nearest landmarks.
JITTER = 0.006  # of the map's extent; without it, papers would hide each other
MAX_REGIONS = 28
PAPERS_PER_REGION = 60  # A small corpus gets one region for about this many papers.
PAPERS_PER_BATCH = 2048


def draw_map(facets: np.ndarray, seed: int) -> dict[str, Any]:
    """Return the map under its stored keys, from the papers' [facet, paper, width] vectors.

    `map.places` is [paper, 2] coordinates from 0 to 1. `map.regions` is each paper's k-means cluster on the
    map, which gives it its colour.
    """
    positions = _layout(np.hstack(list(facets)), seed)
    n_regions = min(MAX_REGIONS, 1 + len(positions) // PAPERS_PER_REGION)
    regions = KMeans(n_regions, n_init=3, random_state=seed).fit(positions)
    return {"map.places": positions.astype(np.float32), "map.regions": regions.labels_}


def _layout(vectors: np.ndarray, seed: int) -> np.ndarray:
    """Return [paper, 2] positions in the unit square, or random ones if too few papers differ.

    t-SNE places only a sample of landmarks, and each paper goes to a weighted mean of its nearest ones. So
    the time is linear in the number of papers.
    """
    random = np.random.default_rng(seed)
    landmarks = vectors[random.permutation(len(vectors))[:N_LANDMARKS]]
    positions = random.random((len(vectors), 2))
    if len(np.unique(landmarks, axis=0)) <= N_NEIGHBOURS:
        return positions
    tsne = TSNE(perplexity=min(30, len(landmarks) / 4), max_iter=500, random_state=seed)
    with threadpool_limits(1 if len(landmarks) < MIN_PARALLEL_LANDMARKS else None):
        landmark_positions = tsne.fit_transform(landmarks)
    for start in range(0, len(vectors), PAPERS_PER_BATCH):
        batch = slice(start, start + PAPERS_PER_BATCH)
        similarities = vectors[batch] @ landmarks.T
        nearest = top_k_columns(similarities, N_NEIGHBOURS)
        weights = np.exp(4 * np.take_along_axis(similarities, nearest, 1))
        weights = weights / weights.sum(1)[:, None]
        positions[batch] = np.einsum("pn,pnx->px", weights, landmark_positions[nearest])
    positions += random.normal(0, JITTER * np.ptp(positions), positions.shape)
    return (positions - positions.min(0)) / np.ptp(positions, axis=0)
