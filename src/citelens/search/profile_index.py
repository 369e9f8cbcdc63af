"""Build the part of the search index that compares papers by their titles and abstracts.

It holds every paper's profile, and what is needed to make the profile of a paper from outside the corpus.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from citelens.embedding.papers import load_paper_vectors, open_sentence_vectors
from citelens.io.progress import track
from citelens.search.profiles import (
    Profiles,
    count_terms,
    join_neighbours,
    pool_facets,
    sentence_weights,
    term_vectors,
)
from citelens.search.terms import find_hashes, terms_of, words_of
from citelens.similarity.facets import FACETS
from citelens.similarity.title_facets import facet_affinity, title_halves
from citelens.text.matrices import with_data
from citelens.text.tfidf import idf

# Facet vectors that were learned from this many enumerations, such as "[3, 7]", get half their weight.
ENUMERATIONS_FOR_HALF_WEIGHT = 1000
# A term's share of titles is smoothed as if it stood in this many more titles and papers.
_PRIOR_TITLES = 0.1
_PRIOR_PAPERS = 5


def build_profile_index(
    papers: Sequence[Sequence[str]], vectors: Path | None, n_enumerations: int
) -> dict[str, Any]:
    """Return the index's contents, ready to be saved.

    Args:
        papers: Each paper's title and then the sentences of its abstract.
        vectors: The folder that `encode_papers` wrote for these papers, if there is one.
        n_enumerations: From how many enumerations of citations the corpus's facet vectors were learned.
    """
    weights = [sentence_weights(sentences) for sentences in track(papers, "abstracts read", len(papers))]
    counts = list(map(count_terms, papers, weights))
    vocabulary, frequency = np.unique(np.concatenate([paper.hashes for paper in counts]), return_counts=True)
    term_idf = idf(frequency, len(papers)) - np.float32(0.9)  # A term that every paper uses gets 0.1.
    profiles = Profiles(*term_vectors(counts, vocabulary, term_idf), *_meaning(vectors, weights))
    key_weights = _key_term_weights([sentences[0] for sentences in papers], vocabulary, frequency)
    squares = with_data(profiles.terms, profiles.terms.data**2)
    return profiles.contents() | {
        "vocabulary": vocabulary,
        "idf": term_idf,
        "key_weights": key_weights,
        "key_norms": np.sqrt(squares @ key_weights.T**2).T,
        "sentence_weights": np.vstack(weights).astype(np.float16),
        "sentence_starts": np.cumsum([0, *map(len, weights)]),
        "citation_support": n_enumerations / (n_enumerations + ENUMERATIONS_FOR_HALF_WEIGHT),
    }


def _meaning(vectors: Path | None, weights: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return the profiles' `meaning` and `facet_meaning`, given each paper's sentence weights."""
    rows = np.arange(len(weights))
    if vectors is None or (whole := load_paper_vectors(vectors)) is None:
        return np.zeros((len(rows), 0), np.float32), np.zeros((len(FACETS), len(rows), 0), np.float32)
    sentences = open_sentence_vectors(vectors)
    return join_neighbours(whole, rows, whole), pool_facets(map(sentences.whole, rows.tolist()), weights)


def _key_term_weights(titles: list[str], vocabulary: np.ndarray, frequency: np.ndarray) -> np.ndarray:
    """Return how surely each term names an objective, a method or a result: [facet, term].

    A key term is one that authors put in their titles, and there on that facet's side of "for" or "with".
    `frequency` is the number of papers that hold each term.
    """
    halves: tuple[list[str], list[str]] = ([], [])
    for words in map(words_of, titles):
        for facet, half in title_halves(words).items():
            halves[facet].extend(set(terms_of(" ".join(words[half]))))
    by_facet = [
        np.bincount(find_hashes(vocabulary, terms), minlength=len(vocabulary) + 1) for terms in halves
    ]
    counts = np.array(by_facet, np.float32)[:, :-1]  # The last column is that of unknown terms.
    title_share = (counts.sum(0) + _PRIOR_TITLES) / (frequency + _PRIOR_PAPERS)
    # A term of a single paper matches no other, and would only take weight from those that do.
    return (facet_affinity(counts) * np.sqrt(title_share) * (frequency > 1)).astype(np.float32)
