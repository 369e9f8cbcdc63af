"""The only text that rankers see: lower-case words with the markers masked, indexed once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

import numpy as np

from citelens.corpus.view import Corpus
from citelens.io.progress import track
from citelens.io.ragged import RaggedArrays, write_ragged
from citelens.parsing.markers import MASK, mask_unmarked
from citelens.text.matrices import Matrix, stack_counts
from citelens.text.parts import BODY
from citelens.text.tokenizer import tokenize
from citelens.text.word_cache import WordCache


def split_words(masked_text: str) -> list[str]:
    """Bare numbers go too, and with them any numeric marker that the reader missed."""
    return tokenize(masked_text.replace(MASK, " "), keep_numbers=False)


def mask_parts(pieces: list[str]) -> list[str]:
    """The corpus masks the sections' text; title, abstract and headings come as they were written."""
    return [text if i > BODY and i % 2 else mask_unmarked(text) for i, text in enumerate(pieces)]


def index_words(corpus_folder: Path, out: Path) -> None:
    corpus = Corpus.open(corpus_folder)
    ids: dict[str, int] = defaultdict(count().__next__)
    index = WordCache(lambda text: map(ids.__getitem__, split_words(text)), np.int32)
    texts = track(corpus.texts(masked=True), "papers indexed", len(corpus))
    write_ragged(out, ((row, [*map(index, mask_parts(pieces))]) for row, pieces in texts), np.int32)
    (out / "vocabulary.txt").write_text("\n".join(ids), encoding="utf-8")


class Words:
    """The words of the papers in one view."""

    def __init__(self, folder: Path, view: Corpus) -> None:
        self._pieces, self._n_papers = RaggedArrays(folder), len(view)
        self.vocabulary = np.array((folder / "vocabulary.txt").read_text("utf-8").split("\n"), object)

    def papers(self) -> Iterator[np.ndarray]:
        return map(self.paper, range(self._n_papers))

    def paper(self, row: int) -> np.ndarray:
        return self._pieces.whole(row)

    def total(self) -> int:
        return sum(int(self._pieces.bounds(row)[-1]) for row in range(self._n_papers))

    def sections(self, row: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """(heading, text), with the title and abstract first, then the top-level sections."""
        pieces = self._pieces.read(row)
        return list(zip(pieces[::2], pieces[1::2], strict=True))

    def decode(self, ids: np.ndarray) -> str:
        return " ".join(self.vocabulary[ids].tolist())

    def counts(self, texts: Iterable[np.ndarray]) -> Matrix:
        """[text, word]"""
        return stack_counts(texts, len(self.vocabulary))
