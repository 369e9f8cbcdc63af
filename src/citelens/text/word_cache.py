"""Convert texts to integer arrays quickly, by converting each distinct word only once.

A corpus has few distinct words for its length. This is valid for any conversion in which a word's result does
not depend on its neighbours. Here a word is whatever stands between two spaces.
"""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import DTypeLike

MAX_WORDS = 2**21  # The cache is emptied when it holds this many.
MAX_WORD_CHARS = 100  # A longer word, such as a paragraph of Chinese, will not recur, so it is not cached.


class WordCache(dict[str, bytes]):
    """A callable that memoises `convert`, which maps one word to any number of integers, such as token ids.

    It is a dict from words to the bytes of their results, so that looking up a known word runs no Python.
    """

    def __init__(self, convert: Callable[[str], Iterable[int]], dtype: DTypeLike) -> None:
        self._convert = convert
        self._dtype = np.dtype(dtype)

    def __missing__(self, word: str) -> bytes:
        """Convert a word that is not in the cache, and add it."""
        if len(self) >= MAX_WORDS:
            self.clear()
        converted = np.fromiter(self._convert(word), self._dtype).tobytes()
        if len(word) <= MAX_WORD_CHARS:
            self[word] = converted
        return converted

    def __call__(self, text: str) -> np.ndarray:
        """Return the results of all the text's words, in order, as one read-only array."""
        return np.frombuffer(b"".join(map(self.__getitem__, text.split(" "))), self._dtype)
