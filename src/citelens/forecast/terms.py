"""Words and word pairs as hashed terms. They depend on no other paper, so they serve every month."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np

from citelens.corpus.pieces import Pieces, write_pieces
from citelens.corpus.view import Corpus
from citelens.matrices import Matrix, stack_counts
from citelens.progress import track

BITS = 22
TERMS = 2**BITS
_WORD = re.compile(r"\w\w+")
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Text(NamedTuple):
    """A paper's hashed words. Piece i of `Corpus.texts` is `words[bounds[i] : bounds[i + 1]]`."""

    words: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, pieces: Sequence[str]) -> "Text":
        hashed = [hash_words(piece) for piece in pieces]
        return cls(np.concatenate(hashed), np.cumsum([0, *map(len, hashed)]))

    @classmethod
    def stored(cls, pieces: Pieces, row: int) -> "Text":
        bounds = np.array(pieces.bounds(row))
        return cls(pieces.whole(row), bounds - bounds[0])

    def terms(self, ngrams: int) -> list[np.ndarray]:
        """For each length from 1 to `ngrams`, the term that starts at each word."""
        mixed, terms = np.zeros(len(self.words) + 1, np.uint64), []
        for start in range(ngrams):
            mixed = (mixed[:-1] + self.words[start:]) * _MIX
            terms.append((mixed >> np.uint64(64 - BITS)).astype(np.int32))
        return terms


@lru_cache(maxsize=2**20)
def _hash(word: str) -> int:
    return crc32(word.encode())


def hash_words(text: str) -> np.ndarray:
    return np.fromiter(map(_hash, _WORD.findall(text.lower())), np.uint32)


def hash_papers(corpus_folder: Path, out: Path) -> None:
    corpus = Corpus.open(corpus_folder)
    texts = track(corpus.texts(), "papers hashed", len(corpus))
    write_pieces(out, ((row, [*map(hash_words, pieces)]) for row, pieces in texts), np.uint32)


def count_terms(texts: Iterable[Text], ngrams: int) -> Matrix:
    """[paper, term]"""
    return stack_counts((np.concatenate(text.terms(ngrams)) for text in texts), TERMS)
