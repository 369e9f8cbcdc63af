"""Words and word pairs as hashed terms. They depend on no other paper, so they serve every month."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from citelens.corpus.view import Corpus
from citelens.io.cache import Cache, cache_key
from citelens.io.progress import track
from citelens.io.ragged import RaggedArrays, write_cached_ragged
from citelens.text.matrices import Matrix, stack_counts
from citelens.text.tokenizer import tokenize
from citelens.text.word_cache import WordCache

BITS = 22
TERMS = 2**BITS
_MIX = np.uint64(0x9E3779B97F4A7C15)


class HashedText(NamedTuple):
    """A paper's hashed words. Piece i of `Corpus.texts` is `words[bounds[i] : bounds[i + 1]]`."""

    words: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, pieces: Sequence[str]) -> "HashedText":
        hashed = [hash_words(piece) for piece in pieces]
        return cls(np.concatenate(hashed), np.cumsum([0, *map(len, hashed)]))

    def terms(self, ngrams: int) -> list[np.ndarray]:
        """For each length from 1 to `ngrams`, the term that starts at each word."""
        mixed, terms = np.zeros(len(self.words) + 1, np.uint64), []
        for start in range(ngrams):
            mixed = (mixed[:-1] + self.words[start:]) * _MIX
            terms.append((mixed >> np.uint64(64 - BITS)).astype(np.int32))
        return terms


class StoredTexts(Sequence[HashedText]):
    """The first papers' texts, each read when it is asked for."""

    def __init__(self, pieces: RaggedArrays, n_papers: int) -> None:
        self._pieces, self._rows = pieces, range(n_papers)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[row] for row in self._rows[place]]
        return HashedText(self._pieces.whole(row := self._rows[place]), self._pieces.bounds(row))


def _word_hashes(text: str) -> list[int]:
    words = tokenize(text, keep_single_characters=False, keep_underscores=True)
    return [crc32(word.encode()) for word in words]


hash_words = WordCache(_word_hashes, np.uint32)


def hash_papers(corpus_folder: Path, out: Path, cache: Cache = Cache()) -> None:
    corpus = Corpus.open(corpus_folder)
    texts = track(corpus.texts(), "papers hashed", len(corpus))
    write_cached_ragged(
        out, cache, texts, lambda _, own: [*map(hash_words, own)], cache_key("hash_papers"), np.uint32
    )


def count_terms(texts: Iterable[HashedText], ngrams: int) -> Matrix:
    """[paper, term]"""
    return stack_counts((np.concatenate(text.terms(ngrams)) for text in texts), TERMS)
