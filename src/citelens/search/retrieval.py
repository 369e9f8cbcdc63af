"""Build the part of the index that `citelens search` reads, and by which short names are resolved.

It holds the inverted indexes of titles, abstracts, bodies and citing sentences, the papers' short names, how
many papers cite each, and the titles of the cited works that are not in the corpus.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from citelens.corpus.view import OUTSIDE, Corpus
from citelens.io import store
from citelens.io.progress import track
from citelens.parsing.markers import MASK
from citelens.search.aliases import index_aliases
from citelens.search.citing_sentences import CitingSentence, citing_sentences
from citelens.search.terms import hash_terms, terms_of
from citelens.search.word_index import WeightedTerms, index_field
from citelens.text.names import normalize_text
from citelens.text.parts import BODY

MAX_CITING_SENTENCES = 500  # A paper is indexed by an even sample of this many, if it has more.
CACHED_CHUNKS = 2**18


def build_retrieval_index(corpus: Corpus, out: Path) -> None:
    """Write the index to the folder `out`. Of a view as of some month, it reads nothing that came later."""
    n_papers = len(corpus)
    sentences = list(citing_sentences(corpus))
    papers = corpus.details("title", "abstract").fillna("")
    by_row = _sample_by_cited_row(sentences)
    contents = {
        **index_front_matter(corpus),
        **index_aliases(papers.title.tolist(), papers.abstract.tolist(), sentences),
        **index_field("citations", _citing_terms(by_row), n_papers),
        **index_field("anchors", _anchor_terms(by_row), n_papers),
        **index_field("body", _body_terms(corpus), n_papers),
        "outside_titles": _outside_titles(corpus),
    }
    store.save(out, contents)


def index_front_matter(corpus: Corpus) -> dict[str, Any]:
    """Return the index of titles, abstracts and keywords, with the papers' numbers of citations."""
    papers = corpus.details("title", "abstract", "keywords")
    titles = (_weighted_terms([(title, 1)]) for title in papers.title.fillna(""))
    abstracts = (
        _weighted_terms((text, 1) for text in (abstract, *(() if keywords is None else keywords)))
        for abstract, keywords in zip(papers.abstract.fillna(""), papers.keywords, strict=True)
    )
    return {
        **index_field("title", enumerate(titles), len(corpus)),
        **index_field("abstract", enumerate(abstracts), len(corpus)),
        "n_citations": np.bincount(corpus.citations.cited, minlength=len(corpus)),
    }


def _weighted_terms(texts: Iterable[tuple[str, float]]) -> WeightedTerms:
    """Return the terms of some texts, each with the weight of its text."""
    terms: list[str] = []
    counts: list[float] = []
    for text, weight in texts:
        text_terms = terms_of(text)
        terms += text_terms
        counts += [weight] * len(text_terms)
    return terms, counts


def _sample_by_cited_row(sentences: list[CitingSentence]) -> dict[int, list[CitingSentence]]:
    """Return the sentences that cite each corpus paper, or an even sample of them if there are many."""
    by_row = defaultdict(list)
    for sentence in sentences:
        if sentence.cited != OUTSIDE:
            by_row[sentence.cited].append(sentence)
    return {row: citing[:: ceil(len(citing) / MAX_CITING_SENTENCES)] for row, citing in by_row.items()}


def _citing_terms(by_row: dict[int, list[CitingSentence]]) -> Iterator[tuple[int, WeightedTerms]]:
    """Yield the terms of the sentences that cite each row. A sentence is shared among all that it cites."""
    for row, citing in track(by_row.items(), "cited papers indexed", len(by_row)):
        yield row, _weighted_terms((sentence.text, 1 / sentence.n_in_sentence) for sentence in citing)


def _anchor_terms(by_row: dict[int, list[CitingSentence]]) -> Iterator[tuple[int, WeightedTerms]]:
    """Yield the terms of the words before each row's markers, shared among all that a marker cites."""
    for row, citing in by_row.items():
        yield row, _weighted_terms((sentence.anchor, 1 / sentence.n_in_marker) for sentence in citing)


def _outside_titles(corpus: Corpus) -> np.ndarray:
    """Return the sorted hashes of the normalised titles of the cited works that are not in the corpus."""
    references = corpus.bibliographies()
    is_known = corpus.papers.text_known.to_numpy()[references.citing] <= corpus.until
    titles = references.title[is_known & (references.cited == OUTSIDE)].dropna().unique()
    return np.unique(hash_terms(list(map(normalize_text, titles))))


def _body_terms(corpus: Corpus) -> Iterator[tuple[int, WeightedTerms]]:
    """Yield the terms of each row's sections, unless its text is a revision from after the view's month.

    Only words with no space between them form pairs, as in "GPT-3". All pairs would triple the index.
    """
    terms_of_chunk = lru_cache(CACHED_CHUNKS)(terms_of)
    is_known = corpus.papers.text_known.to_numpy() <= corpus.until
    for row, parts in track(corpus.texts(masked=True), "papers indexed for search", len(corpus)):
        if is_known[row]:
            chunks = Counter(" ".join(parts[BODY:]).replace(MASK, " ").split())
            terms = list(map(terms_of_chunk, chunks))
            counts = np.repeat(list(chunks.values()), list(map(len, terms))).tolist() if chunks else []
            yield row, ([term for chunk_terms in terms for term in chunk_terms], counts)
