"""Tokenise a corpus once for the rankers, and read its papers back as arrays of word ids.

This is the only text that rankers see. It is in lower case, and has no citation markers, which would give
away what is cited. "Masked" text has each marker replaced by a placeholder. A paper is named by its row
number, and its `parts` are its title, its abstract, then the heading and the text of each top-level section.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

import numpy as np

from citelens.corpus.view import Corpus
from citelens.io.progress import track
from citelens.io.ragged import RaggedArrays, write_ragged
from citelens.parsing.markers import MASK, mask_author_years
from citelens.text.matrices import Matrix, stack_counts
from citelens.text.parts import BODY
from citelens.text.tokenizer import tokenize
from citelens.text.word_cache import WordCache


def split_words(masked_text: str) -> list[str]:
    """Return a text's lower-case words, without the placeholders of citation markers.

    Bare numbers are dropped too, and with them any numeric marker that the parser missed.
    """
    return tokenize(masked_text.replace(MASK, " "), keep_numbers=False)


def normalize_words(masked_text: str) -> str:
    """Return the words that `split_words` finds, joined by single spaces."""
    return " ".join(split_words(masked_text))


def mask_parts(parts: list[str]) -> list[str]:
    """Mask the markers in a paper's title, abstract and headings. Its sections' texts come masked already."""
    masked = []
    for position, text in enumerate(parts):
        is_section_text = position > BODY and position % 2 == 1  # BODY is the first heading.
        masked.append(text if is_section_text else mask_author_years(text))
    return masked


def index_words(corpus_folder: Path, out: Path) -> None:
    """Write every paper's parts to the folder `out` as word ids, with the vocabulary that they index."""
    corpus = Corpus.open(corpus_folder)
    vocabulary: dict[str, int] = defaultdict(count().__next__)  # A new word gets the next id.
    encode = WordCache(lambda text: map(vocabulary.__getitem__, split_words(text)), np.int32)
    texts = track(corpus.texts(masked=True), "papers indexed", len(corpus))
    encoded = ((row, [encode(part) for part in mask_parts(parts)]) for row, parts in texts)
    write_ragged(out, encoded, np.int32)
    (out / "vocabulary.txt").write_text("\n".join(vocabulary), encoding="utf-8")


class Words:
    """The tokenised texts of the papers in one view of a corpus, which are read from disk when asked for.

    Attributes:
        vocabulary: An array of the words, by id. It covers the whole corpus, so some of its words may occur
            in no paper of this view.
    """

    def __init__(self, folder: Path, view: Corpus) -> None:
        self._parts = RaggedArrays(folder)
        self._n_papers = len(view)
        self.vocabulary = np.array((folder / "vocabulary.txt").read_text("utf-8").split("\n"), object)

    def papers(self) -> Iterator[np.ndarray]:
        """Yield the word ids of each paper's whole text, in the order of the rows."""
        return map(self.paper, range(self._n_papers))

    def paper(self, row: int) -> np.ndarray:
        """Return the word ids of one paper's whole text."""
        return self._parts.whole(row)

    def total(self) -> int:
        """Return the number of words in all the papers together."""
        return sum(int(self._parts.bounds(row)[-1]) for row in range(self._n_papers))

    def sections(self, row: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return a paper's word ids as (title, abstract), then (heading, text) for each top-level section."""
        parts = self._parts.read(row)
        return list(zip(parts[::2], parts[1::2], strict=True))

    def decode(self, word_ids: np.ndarray) -> str:
        """Return the words with these ids, joined by single spaces."""
        return " ".join(self.vocabulary[word_ids].tolist())

    def counts(self, texts: Iterable[np.ndarray]) -> Matrix:
        """Return a sparse [text, word] matrix of counts, for texts that are given as word ids."""
        return stack_counts(texts, len(self.vocabulary))
