"""Describe a paper's title and abstract by their terms and their meaning, as a whole and in each facet.

A facet is one respect in which papers can be alike: objective, method or result. Each sentence counts for a
facet by the probability that it has a role of that facet, and the title counts for all. A "term" is a stemmed
word or a pair of words, and "meaning" is the sentence encoder's vector.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from citelens.search.sentence_roles import sentence_roles
from citelens.search.terms import hash_terms, terms_of
from citelens.similarity.facets import FACETS
from citelens.similarity.learned.paper_features import NO_PAPER, one_hot_rows
from citelens.text.matrices import Matrix, normalize_rows, top_k_columns, with_data
from citelens.text.tfidf import tfidf

# This is [role, facet]. A sentence that states the objective, "We propose X to do Y", names the method too.
FACETS_OF_ROLE = np.array([[1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]], np.float32)
MAX_NEIGHBOURS = 10  # A paper's meaning is joined with that of its nearest neighbours, which share its topic.
PAPERS_PER_NEIGHBOUR = 100  # A small corpus has few papers on any topic, so it gives fewer neighbours.
MAX_NEIGHBOUR_POOL = 20_000  # They come from an even sample of this size, which keeps the time linear.
PAPERS_PER_BATCH = 512


class Profiles(NamedTuple):
    """The unit vectors of some papers. Without a sentence encoder, those of the meaning have no columns."""

    terms: Matrix  # [paper, term], TF-IDF
    facet_terms: list[Matrix]  # the same for each facet, with a term weighted by the sentences that hold it
    meaning: np.ndarray  # [paper, width], joined with the neighbours' meaning
    facet_meaning: np.ndarray  # [facet, paper, width]

    def take(self, rows: np.ndarray) -> "Profiles":
        """Return the profiles in these rows. NO_PAPER gives one whose vectors are zero."""
        selector = one_hot_rows(rows, len(self.meaning))
        is_given = (rows != NO_PAPER)[:, None]
        return Profiles(
            terms=selector @ self.terms,
            facet_terms=[selector @ matrix for matrix in self.facet_terms],
            meaning=self.meaning[rows] * is_given,
            facet_meaning=self.facet_meaning[:, rows] * is_given,
        )

    def contents(self) -> dict[str, Any]:
        """Return the fields under their stored keys, ready to be saved."""
        by_facet = {f"{facet}_terms": matrix for facet, matrix in zip(FACETS, self.facet_terms, strict=True)}
        return {"terms": self.terms, "meaning": self.meaning, "facet_meaning": self.facet_meaning} | by_facet

    @classmethod
    def from_contents(cls, contents: dict[str, Any]) -> "Profiles":
        """Rebuild the profiles from what `contents` gave. Other keys are ignored."""
        facet_terms = [contents[f"{facet}_terms"] for facet in FACETS]
        return cls(contents["terms"], facet_terms, contents["meaning"], contents["facet_meaning"])


class TermCounts(NamedTuple):
    """The distinct terms of one paper."""

    hashes: np.ndarray  # [term], sorted
    counts: np.ndarray  # [term]
    facet_weights: np.ndarray  # [term, facet], the mean weight of the sentences that hold the term


def sentence_weights(sentences: Sequence[str]) -> np.ndarray:
    """Return how much the title, which comes first, and each other sentence count: [sentence, facet]."""
    weights = sentence_roles(sentences[1:]) @ FACETS_OF_ROLE
    return np.vstack([np.ones(len(FACETS)), weights]).astype(np.float32)


def count_terms(sentences: Sequence[str], weights: np.ndarray) -> TermCounts:
    """Count a paper's terms, given its sentences and their `sentence_weights`."""
    by_sentence = [terms_of(sentence) for sentence in sentences]
    all_hashes = hash_terms([term for terms in by_sentence for term in terms])
    hashes, positions, counts = np.unique(all_hashes, return_inverse=True, return_counts=True)
    totals = np.zeros((len(hashes), len(FACETS)), np.float32)
    np.add.at(totals, positions, np.repeat(weights, [len(terms) for terms in by_sentence], axis=0))
    return TermCounts(hashes, counts.astype(np.float32), totals / counts[:, None].astype(np.float32))


def term_vectors(
    papers: Sequence[TermCounts], vocabulary: np.ndarray, idf: np.ndarray
) -> tuple[Matrix, list[Matrix]]:
    """Return the `terms` and `facet_terms` of some papers. `vocabulary` is the corpus's sorted hashes."""
    hashes, counts, facet_weights = (np.concatenate(field) for field in zip(*papers, strict=True))
    rows = np.repeat(np.arange(len(papers)), [len(paper.hashes) for paper in papers])
    columns = np.searchsorted(vocabulary, hashes)
    is_known = np.searchsorted(vocabulary, hashes, "right") > columns
    starts = np.searchsorted(rows[is_known], np.arange(len(papers) + 1))
    terms = tfidf(Matrix((counts[is_known], columns[is_known], starts), (len(papers), len(vocabulary))), idf)
    return terms, [
        normalize_rows(with_data(terms, terms.data * weights)) for weights in facet_weights[is_known].T
    ]


def pool_facets(sentence_vectors: Iterable[np.ndarray], weights: Iterable[np.ndarray]) -> np.ndarray:
    """Return the [facet, paper, width] meaning, from each paper's [sentence, width] vectors and weights."""
    pooled = [
        weight.T @ vectors.astype(np.float32)
        for vectors, weight in zip(sentence_vectors, weights, strict=True)
    ]
    return normalize_rows(np.stack(pooled, axis=1))


def join_neighbours(vectors: np.ndarray, rows: np.ndarray, corpus_vectors: np.ndarray) -> np.ndarray:
    """Return each [paper, width] vector joined with those of the corpus's nearest papers.

    `rows` has each paper's row in the corpus, or NO_PAPER, since no paper is its own neighbour.
    """
    n_neighbours = min(MAX_NEIGHBOURS, len(corpus_vectors) // PAPERS_PER_NEIGHBOUR)
    if not n_neighbours or not vectors.size:
        return vectors
    step = -(-len(corpus_vectors) // MAX_NEIGHBOUR_POOL)
    pool_rows = np.arange(0, len(corpus_vectors), step)
    pool = np.ascontiguousarray(corpus_vectors[::step])
    joined = np.zeros_like(vectors)
    for start in range(0, len(vectors), PAPERS_PER_BATCH):
        batch = slice(start, start + PAPERS_PER_BATCH)
        cosines = vectors[batch] @ pool.T
        cosines[rows[batch, None] == pool_rows] = -np.inf
        joined[batch] = vectors[batch] + pool[top_k_columns(cosines, n_neighbours)].sum(1) / MAX_NEIGHBOURS
    return normalize_rows(joined) * vectors.any(1, keepdims=True)
