"""Convert a text through its distinct words, which are few, where each word's result needs no other."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import DTypeLike

MAX_WORDS = 2**21
MAX_WORD_CHARS = 100  # a longer one, such as a paragraph of Chinese, will not recur


class WordCache(dict[str, bytes]):
    def __init__(self, convert: Callable[[str], Iterable[int]], dtype: DTypeLike) -> None:
        self._convert, self._dtype = convert, np.dtype(dtype)

    def __missing__(self, word: str) -> bytes:
        if len(self) >= MAX_WORDS:
            self.clear()
        found = np.fromiter(self._convert(word), self._dtype).tobytes()
        if len(word) <= MAX_WORD_CHARS:
            self[word] = found
        return found

    def __call__(self, text: str) -> np.ndarray:
        return np.frombuffer(b"".join(map(self.__getitem__, text.split(" "))), self._dtype)
