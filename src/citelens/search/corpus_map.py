"""A map of the corpus: a place for each paper, and named regions."""

from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.manifold import TSNE

from citelens.text.matrices import incidence, sum_along, top_k_columns

LANDMARKS, NEIGHBOURS = 2500, 5
REGIONS, PAPERS_PER_REGION = 28, 60
AT_ONCE = 2048


def draw_map(facets: np.ndarray, titles: list[str], seed: int) -> dict[str, Any]:
    """t-SNE places a sample, and each paper stands among its nearest there, so the time is linear."""
    vectors, random = np.hstack([*facets]), np.random.default_rng(seed)
    marks = vectors[random.permutation(len(vectors))[:LANDMARKS]]
    places = random.random((len(vectors), 2))
    if len(np.unique(marks, axis=0)) > NEIGHBOURS:
        fixed = TSNE(perplexity=min(30, len(marks) / 4), max_iter=500, random_state=seed).fit_transform(marks)
        for start in range(0, len(vectors), AT_ONCE):
            cosines = vectors[start : start + AT_ONCE] @ marks.T
            near = top_k_columns(cosines, NEIGHBOURS)
            pull = np.exp(4 * np.take_along_axis(cosines, near, 1))
            places[start : start + AT_ONCE] = np.einsum(
                "pn,pnx->px", pull / pull.sum(1)[:, None], fixed[near]
            )
        places += random.normal(0, 0.006 * np.ptp(places), places.shape)  # or papers would hide each other
        places = (places - places.min(0)) / np.ptp(places, axis=0)
    count = min(REGIONS, 1 + len(places) // PAPERS_PER_REGION)
    regions = KMeans(count, n_init=3, random_state=seed).fit(places)
    names = _names(titles, regions.labels_, count)
    return {
        "map.places": places.astype(np.float32),
        "map.regions": regions.labels_,
        "map.names": [
            [name, *centre] for name, centre in zip(names, regions.cluster_centers_.tolist(), strict=True)
        ],
    }


def _names(titles: list[str], regions: np.ndarray, count: int) -> list[str]:
    """The pair of words that is most common in a region's titles, and most its own."""
    pairs = CountVectorizer(ngram_range=(2, 2), stop_words="english", token_pattern=r"\w[\w-]+", binary=True)
    if not any(map(pairs.build_analyzer(), titles)):
        return [""] * count
    counts = incidence(regions, np.arange(len(titles)), (count, len(titles))) @ pairs.fit_transform(titles)
    telling = counts.power(2).multiply(1 / sum_along(counts, 0)).tocsr()
    return pairs.get_feature_names_out()[np.asarray(telling.argmax(1)).ravel()].tolist()
