"""A map of the corpus: a place for each paper, and named regions."""

from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.manifold import TSNE

from citelens.facets.learned.reader import Reader
from citelens.facets.learned.shelf import Shelf
from citelens.matrices import incidence, sums, top_columns

LANDMARKS, NEIGHBOURS = 2500, 5
REGIONS, PAPERS_PER_REGION = 28, 60
AT_ONCE = 2048


def draw_map(shelf: Shelf, reader: Reader, seed: int) -> dict[str, Any]:
    """t-SNE places a sample, and each paper stands among its nearest there, so the time is linear."""
    vectors, random = np.hstack([*shelf.facets]), np.random.default_rng(seed)
    marks = vectors[random.permutation(len(vectors))[:LANDMARKS]]
    places = random.random((len(vectors), 2))
    if len(np.unique(marks, axis=0)) > NEIGHBOURS:
        fixed = TSNE(perplexity=min(30, len(marks) / 4), max_iter=500, random_state=seed).fit_transform(marks)
        for start in range(0, len(vectors), AT_ONCE):
            cosines = vectors[start : start + AT_ONCE] @ marks.T
            near = top_columns(cosines, NEIGHBOURS)
            pull = np.exp(4 * np.take_along_axis(cosines, near, 1))
            places[start : start + AT_ONCE] = np.einsum(
                "pn,pnx->px", pull / pull.sum(1)[:, None], fixed[near]
            )
        places += random.normal(0, 0.006 * np.ptp(places), places.shape)  # or papers would hide each other
        places = (places - places.min(0)) / np.ptp(places, axis=0)
    count = min(REGIONS, 1 + len(places) // PAPERS_PER_REGION)
    regions = KMeans(count, n_init=3, random_state=seed).fit(places)
    weights = incidence(regions.labels_, np.arange(len(places)), (count, len(places))) @ shelf.title
    words = np.array(reader.spelling.split(), object)
    usable = np.array([word not in ENGLISH_STOP_WORDS and len(word) > 1 for word in words], bool)
    telling = weights.toarray() ** 2 / (sums(weights, 0) + 1) * usable
    names = [", ".join(words[np.argsort(-own, kind="stable")[:2]]) for own in telling]
    return {
        "map.places": places.astype(np.float32),
        "map.regions": regions.labels_,
        "map.names": [
            [name, *centre] for name, centre in zip(names, regions.cluster_centers_.tolist(), strict=True)
        ],
    }
