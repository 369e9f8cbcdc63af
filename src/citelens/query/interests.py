"""Find the separate interests in a library, and share a digest's places among them.

One model of a whole library lists only papers of its largest interest. So each interest also gets a ranking
of its own, and that ranking's best papers are sure of a share of the places.
"""

import numpy as np

# Groups of papers are separate interests if they are hardly closer than random papers of the corpus.
MIN_LINKAGE = 0.02
MIN_INTEREST_PAPERS = 2
MAX_INTERESTS = 8  # Smaller ones count only as part of the whole library.
MAX_SAMPLE_PAPERS = 500  # An even sample of this size stands for a larger library.


def even_sample(n_papers: int) -> np.ndarray:
    """Return the positions of at most MAX_SAMPLE_PAPERS papers, which are spread evenly over a library."""
    size = min(n_papers, MAX_SAMPLE_PAPERS)
    return np.arange(size) * n_papers // max(size, 1)


def find_interests(closeness: np.ndarray) -> list[np.ndarray]:
    """Return the papers of each interest, the largest first, from their [paper, paper] closeness.

    A library with one interest needs no sharing, and gives none. This is average-linkage clustering, whose
    version in SciPy takes longer to import than this takes to run.
    """
    clusters = {paper: [paper] for paper in range(len(closeness))}
    between = closeness.astype(np.float32)
    np.fill_diagonal(between, -np.inf)
    while len(clusters) > 1:
        first, second = divmod(int(between.argmax()), len(between))
        if between[first, second] < MIN_LINKAGE:
            break
        sizes = len(clusters[first]), len(clusters[second])
        between[first] = between[:, first] = np.average(between[[first, second]], 0, sizes)
        between[second] = between[:, second] = -np.inf
        clusters[first] += clusters.pop(second)
    interests = [np.sort(papers) for papers in clusters.values() if len(papers) >= MIN_INTEREST_PAPERS]
    return sorted(interests, key=len, reverse=True)[:MAX_INTERESTS] if len(interests) > 1 else []


def shared_order(scores: np.ndarray, by_interest: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return the papers' positions, the best first, with each interest's best papers moved up to its places.

    An interest's share of the places grows with the square root of its size. With a share of a fifth, its
    best paper is due at place 5 at the latest, its second at place 10, and so on.

    Args:
        scores: Each paper's score for the whole library.
        by_interest: The [paper, interest] scores, with minus infinity where a paper does not fit.
        sizes: Each interest's number of library papers.
    """
    places = _ranks(scores).astype(float)
    shares = np.sqrt(sizes) / np.sqrt(sizes).sum()
    for interest_scores, share in zip(by_interest.T, shares, strict=True):
        places = np.minimum(
            places, np.where(np.isfinite(interest_scores), _ranks(interest_scores) / share, np.inf)
        )
    return np.lexsort((-scores, places))


def _ranks(scores: np.ndarray) -> np.ndarray:
    """Return each score's rank, from 1 for the highest."""
    return np.argsort(np.argsort(-scores, kind="stable")) + 1
