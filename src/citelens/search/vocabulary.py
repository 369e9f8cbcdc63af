"""Measure how typical a text's words are of a corpus, on a scale that the corpus's own papers set.

The plain measure is the mean logarithm of the number of papers that use each word. It grows with the corpus,
so it is compared with that of the corpus's papers, each taken as if it were not in the corpus.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from citelens.search.terms import STOP_WORDS, find_hashes, hash_terms, stem, words_of

MIN_DEVIATION = 0.2  # A few papers, or very uniform ones, understate how much a field's papers differ.


def content_terms(text: str) -> list[str]:
    """Return the stems of a text's words, without stop words and numbers."""
    return [stem(word) for word in words_of(text) if word not in STOP_WORDS and word.isalpha()]


def index_vocabulary(titles: Sequence[str], abstracts: Sequence[str]) -> dict[str, Any]:
    """Return the words' document frequencies, and the median and the deviation of the papers' own measure.

    If most papers lack an abstract, only titles count, and `of_titles` says that only titles can be compared.
    """
    with_abstract = [
        f"{title} {abstract}" for title, abstract in zip(titles, abstracts, strict=True) if abstract
    ]
    of_titles = 2 * len(with_abstract) < len(titles)
    papers = [
        hash_terms(terms) for terms in map(content_terms, titles if of_titles else with_abstract) if terms
    ]
    distinct = np.concatenate([np.zeros(0, np.uint64), *map(np.unique, papers)])
    terms, frequencies = np.unique(distinct, return_counts=True)
    own = [_commonness(frequencies[np.searchsorted(terms, paper)] - 1) for paper in papers] or [0]
    return {
        "terms": terms,
        "document_frequency": np.append(frequencies, 0).astype(np.int32),  # The last is for unknown words.
        "median": float(np.median(own)),
        "deviation": max(float(np.std(own)), MIN_DEVIATION),
        "of_titles": of_titles,
    }


def typicality(vocabulary: Mapping[str, Any], terms: list[str]) -> float:
    """Return by how many standard deviations some terms are more common than those of the median paper."""
    frequencies = vocabulary["document_frequency"][find_hashes(vocabulary["terms"], terms)]
    return (_commonness(frequencies) - vocabulary["median"]) / vocabulary["deviation"] if terms else 0


def _commonness(document_frequencies: np.ndarray) -> float:
    return float(np.log(document_frequencies + 0.5).mean()) if len(document_frequencies) else 0
