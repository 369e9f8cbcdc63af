"""Turn papers' texts into hashed n-grams, called *terms*, for the `tfidf` and `fused` forecasters.

This is the hashing trick. A paper's terms depend on no other paper, so they are computed once and serve every
month's model without a leak. A text comes in *parts*: the title, the abstract, and then each section's
heading and body.
"""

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

HASH_BITS = 22
N_TERMS = 2**HASH_BITS  # Every term is a number below this.
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, as in Fibonacci hashing


class HashedText(NamedTuple):
    """A paper's text as one 32-bit hash per word. Part i is `words[bounds[i] : bounds[i + 1]]`."""

    words: np.ndarray  # [word]
    bounds: np.ndarray  # [part + 1]

    @classmethod
    def of(cls, parts: Sequence[str]) -> "HashedText":
        """Tokenise and hash the parts of a paper's text."""
        hashed = [hash_words(part) for part in parts]
        return cls(np.concatenate(hashed), np.cumsum([0, *map(len, hashed)]))

    def terms(self, ngrams: int) -> list[np.ndarray]:
        """Return, for each length from 1 to `ngrams`, the term of that length that starts at each word."""
        hashes = np.zeros(len(self.words) + 1, np.uint64)
        terms = []
        for offset in range(ngrams):
            hashes = (hashes[:-1] + self.words[offset:]) * _HASH_MULTIPLIER  # Each n-gram grows by one word.
            terms.append((hashes >> np.uint64(64 - HASH_BITS)).astype(np.int32))
        return terms


class StoredTexts(Sequence[HashedText]):
    """The corpus's first `n_papers` texts, as `hash_papers` wrote them. Each is read when it is asked for."""

    def __init__(self, hashed_words: RaggedArrays, n_papers: int) -> None:
        self._hashed_words = hashed_words
        self._rows = range(n_papers)

    def __len__(self) -> int:
        """Return the number of papers."""
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        """Return one paper's text, or a list of texts for a slice."""
        if isinstance(index, slice):
            return [self[row] for row in self._rows[index]]
        row = self._rows[index]
        return HashedText(self._hashed_words.whole(row), self._hashed_words.bounds(row))


def _words(text: str) -> list[str]:
    return tokenize(text, keep_single_characters=False, keep_underscores=True)


def _word_hashes(text: str) -> list[int]:
    return [crc32(word.encode()) for word in _words(text)]


def words_by_hash(texts: Iterable[str]) -> dict[int, str]:
    """Return the distinct words of the texts by their hashes, so that a term can be spelled out again."""
    distinct = " ".join(sorted({piece for text in texts for piece in text.split()}))
    return dict(zip(_word_hashes(distinct), _words(distinct), strict=True))


# This is `_word_hashes` as an array, and faster, since it remembers the words that it has seen.
hash_words = WordCache(_word_hashes, np.uint32)


def hash_papers(corpus_folder: Path, out: Path, cache: Cache = Cache()) -> None:
    """Write every corpus paper's hashed words to the folder `out`, reusing those in the cache."""

    def hash_parts(_row: int, parts: Sequence[str]) -> list[np.ndarray]:
        return [hash_words(part) for part in parts]

    corpus = Corpus.open(corpus_folder)
    texts = track(corpus.texts(), "papers hashed", len(corpus))
    write_cached_ragged(out, cache, texts, hash_parts, cache_key("hash_papers"), np.uint32)


def count_terms(texts: Iterable[HashedText], ngrams: int) -> Matrix:
    """Return a sparse [paper, term] matrix of how often each text has each term of up to `ngrams` words."""
    return stack_counts((np.concatenate(text.terms(ngrams)) for text in texts), N_TERMS)
