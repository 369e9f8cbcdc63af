"""Index the words of each paper's fields, and score texts against them with BM25F.

BM25F is BM25 over a weighted sum of the fields' term frequencies, each normalised by that field's length
(Robertson, Zaragoza and Taylor, 2004). The index holds plain counts, so each question can choose its fields.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from citelens.search.terms import (
    STOP_WORDS,
    content_pairs,
    hash_terms,
    pair_terms,
    positions_in,
    stem,
    words_of,
)


class Field(NamedTuple):
    """The settings of one field. They were chosen on the development month of benchmarks/search.py."""

    weight: float  # One occurrence counts as this many in the abstract.
    length_normalization: float  # BM25's b


FIELDS = {
    "title": Field(3, 0.5),
    "abstract": Field(1, 0.75),  # This includes the keywords.
    "citations": Field(0.8, 0.5),  # These are the sentences in which other papers cite the paper.
    "anchors": Field(0.7, 0.5),  # These are the few words before those sentences' markers.
    "body": Field(0.2, 0.75),
}
FRONT_FIELDS = ("title", "abstract")
SATURATION = 3  # BM25's k1
PAIR_WEIGHT = 0.3  # Two adjacent words add this share of what one equally rare word would.
MAX_QUERY_WORDS = 300  # Later words of a query are ignored, which bounds its time and memory.
# Counts are stored as float16. Looking their bits up in this table is several times quicker than a cast.
_FLOAT16_VALUES = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)

WeightedTerms = tuple[list[str], Sequence[float]]  # These are terms, which may recur, and a count for each.


def index_field(name: str, papers: Iterable[tuple[int, WeightedTerms]], n_papers: int) -> dict[str, Any]:
    """Return one field's inverted index as named arrays, given the terms of each row that has any.

    The papers that hold the term with hash `terms[i]` are `rows[starts[i] : starts[i + 1]]`.
    """
    lengths = np.zeros(n_papers, np.float32)
    all_hashes, all_rows, all_counts = bytearray(), bytearray(), bytearray()
    for row, (terms, counts) in papers:
        distinct, inverse = np.unique(hash_terms(terms), return_inverse=True)
        totals = np.bincount(inverse, counts)
        lengths[row] = totals.sum()
        all_hashes += distinct.data
        all_rows += np.full(len(distinct), row, np.int32).data
        all_counts += totals.clip(max=np.finfo(np.float16).max).astype(np.float16).tobytes()
    hashes = np.frombuffer(all_hashes, np.uint64)
    order = np.argsort(hashes, kind="stable")
    hashes.sort()
    starts = np.flatnonzero(np.append(True, hashes[1:] != hashes[:-1])[: len(hashes)])
    return {
        f"{name}_terms": hashes[starts],
        # The end is there twice, so that a term that was not found has an empty range.
        f"{name}_starts": np.append(starts, [len(hashes)] * 2).astype(np.min_scalar_type(len(hashes))),
        f"{name}_rows": np.frombuffer(all_rows, np.int32)[order].astype(np.min_scalar_type(n_papers)),
        f"{name}_counts": np.frombuffer(all_counts, np.float16)[order],
        f"{name}_lengths": lengths,
    }


class WordMatch(NamedTuple):
    """How each paper matches the words of one text."""

    scores: np.ndarray  # [paper], BM25F
    coverage: np.ndarray  # [paper], the share of the text's words that it holds, weighted by their IDF
    words: list[str]  # the text's distinct words, without stop words
    idf: np.ndarray  # [word]
    frequencies: dict[str, np.ndarray]  # [word, paper] by field, weighted and normalised

    def share_in(self, *fields: str) -> np.ndarray:
        """Return the share of the words that each paper has in any of these fields, weighted by their IDF."""
        is_held = np.any([self.frequencies[field] > 0 for field in fields], axis=0)
        return self.idf @ is_held / max(self.idf.sum(), 1e-9)

    def all_in(self, *fields: str) -> np.ndarray:
        """Return a mask of the papers that have every word in one of these fields."""
        return np.isclose(self.share_in(*fields), 1)


class WordIndex:
    """The inverted indexes of a corpus's fields, from the arrays of `index_field`."""

    def __init__(self, contents: Mapping[str, Any]) -> None:
        self._contents = contents
        self.fields = [name for name in FIELDS if f"{name}_terms" in contents]
        self.n_papers = len(contents["title_lengths"])
        self._length_factors = lru_cache(len(FIELDS))(self._compute_length_factors)

    def scores(self, texts: Sequence[str], fields: Sequence[str] | None = None) -> np.ndarray:
        """Return the [text, paper] BM25F scores of many texts, such as the sentences of a draft."""
        scores = np.zeros((len(texts), self.n_papers), np.float32)
        for position, text in enumerate(texts):
            scores[position] = self.match(text, fields).scores
        return scores

    def match(self, text: str, fields: Sequence[str] | None = None, n_papers: int | None = None) -> WordMatch:
        """Match a text against some fields, or all. With `n_papers`, later rows have no part in it."""
        n_papers = self.n_papers if n_papers is None else n_papers
        all_words = words_of(text)[:MAX_QUERY_WORDS]
        word_by_term = {stem(word): word for word in reversed(all_words) if word not in STOP_WORDS}
        terms = list(reversed(word_by_term))
        pairs = list(dict.fromkeys(content_pairs(all_words)))
        n_words = len(terms)
        words_of_pairs = [[terms.index(stem(word)) for word in pair] for pair in pairs]
        all_terms = terms + pair_terms(pairs)

        # A paper that writes two words as one, as in "pretraining", holds both of them. So a pair is looked
        # up for its own position among the terms, and for those of its words.
        sources = [*range(len(all_terms)), *(n_words + i for i in range(len(pairs)) for _ in range(2))]
        targets = np.array([*range(len(all_terms)), *chain.from_iterable(words_of_pairs)], int)
        hashes = hash_terms(all_terms)[sources]

        # A cell is a place in a flattened [term, paper] matrix. Only the few that are held are computed on.
        by_field = {}
        is_held = np.zeros(len(all_terms) * n_papers, bool)
        for name in self.fields if fields is None else fields:
            cells, values = self._postings(name, hashes, targets, n_papers)
            by_field[name] = np.zeros(len(is_held), np.float32)
            np.maximum.at(by_field[name], cells, values)
            is_held[cells] = True
        cells = np.flatnonzero(is_held)
        total = np.zeros(len(cells), np.float32)
        is_in_front = np.zeros(len(cells), bool)
        for name, matrix in by_field.items():
            values = matrix.take(cells)
            total += values
            if name in FRONT_FIELDS:
                is_in_front |= values > 0

        # A passing mention in the body or in a citing sentence counts as only a part of an occurrence.
        presence = np.maximum(np.minimum(total, 1), is_in_front)
        starts = np.searchsorted(cells, n_papers * np.arange(len(all_terms) + 1))
        n_held = np.diff(starts)
        rows = cells - np.repeat(n_papers * np.arange(len(all_terms)), n_held)
        document_frequency = np.add.reduceat(np.append(presence, np.float32(0)), starts)[:-1] * (n_held > 0)
        idf = np.log1p((n_papers - document_frequency + 0.5) / (document_frequency + 0.5))
        word_idf, word_cells = idf[:n_words], slice(starts[n_words])
        weights = (SATURATION + 1) * np.append(word_idf, PAIR_WEIGHT * idf[n_words:])
        scores = _sum_by_row(rows, np.repeat(weights, n_held) * total / (total + SATURATION), n_papers)
        shares = np.repeat(word_idf / max(word_idf.sum(), 1e-9), n_held[:n_words])
        return WordMatch(
            scores=scores,
            coverage=_sum_by_row(rows[word_cells], shares * presence[word_cells], n_papers),
            words=[word_by_term[term] for term in terms],
            idf=word_idf,
            frequencies={
                name: matrix[: n_words * n_papers].reshape(n_words, n_papers)
                for name, matrix in by_field.items()
            },
        )

    def _postings(
        self, name: str, hashes: np.ndarray, targets: np.ndarray, n_papers: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the cells in which a field holds some terms, and its weighted and normalised counts there.

        `targets` has the line of the [term, paper] matrix that each of the hashes counts for.
        """
        known, starts, all_rows, all_counts = (
            self._contents[f"{name}_{part}"] for part in ("terms", "starts", "rows", "counts")
        )
        found = positions_in(known, hashes)
        first, last = starts[found].tolist(), starts[found + 1].tolist()
        ranges = [slice(0), *map(slice, first, last)]
        rows = np.concatenate([all_rows[part] for part in ranges], dtype=np.intp)
        counts = _FLOAT16_VALUES.take(np.concatenate([all_counts[part] for part in ranges]).view(np.uint16))
        cells = rows + np.repeat(n_papers * targets, np.array(last, int) - np.array(first, int))
        if n_papers < self.n_papers:
            is_known = rows < n_papers
            cells, counts, rows = cells[is_known], counts[is_known], rows[is_known]
        return cells, counts * self._length_factors(name, n_papers).take(rows)

    def _compute_length_factors(self, name: str, n_papers: int) -> np.ndarray:
        """Return what an occurrence in each paper's field counts, by the field's weight and its length."""
        lengths = self._contents[f"{name}_lengths"][:n_papers]
        mean_length = lengths[lengths > 0].mean() if lengths.any() else 1
        weight, b = FIELDS[name]
        return weight / (1 - b + b * lengths / mean_length)


def _sum_by_row(rows: np.ndarray, values: np.ndarray, n_papers: int) -> np.ndarray:
    """Return the sum of each paper's values."""
    sums = np.zeros(n_papers, np.float32)
    np.add.at(sums, rows, values.astype(np.float32, copy=False))
    return sums
