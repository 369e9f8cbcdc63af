"""Index the corpus's titles, so that a reference's candidates are found without comparing all pairs.

Titles are held as normalized text: lower-case letters and digits, without spaces. Each is indexed whole and
by its non-overlapping character n-grams, so a damaged title is found by any n-gram that is still intact.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from citelens.corpus.schema import Row
from citelens.parsing.markup import biorxiv
from citelens.text.identifiers import arxiv_month
from citelens.text.months import date_of
from citelens.text.names import normalize_text, surname

MIN_TITLE_CHARS = 8  # A shorter normalized title cannot identify a paper.
LONG_TITLE_CHARS = 30  # A shorter title, such as "Deep learning", needs more evidence, such as an author.
MIN_PART_LETTERS = 20  # References often give only the part of a title before or after its colon.
NGRAM_CHARS = 10
MAX_TITLES_PER_NGRAM = 40  # A more common n-gram tells nothing, and following it would take quadratic time.


class Title(NamedTuple):
    """A paper's normalized title, or its part before or after the colon, with what a match must agree on."""

    text: str
    is_whole: bool
    surnames: list[str]
    is_preprint: bool
    paper: Row


class TitleIndex:
    """An inverted index from whole titles and n-grams to positions in `titles`, which is ordered by date.

    A look-up by n-grams sees only the first `n_known` titles, so later papers cannot affect its result.
    """

    def __init__(self, papers: list[Row]) -> None:
        by_date = sorted(papers, key=lambda paper: date_of(paper).earliest)
        self.titles = [title for paper in by_date for title in _titles_of(paper)]
        self._months = [date_of(title.paper).earliest for title in self.titles]
        self._by_text: dict[str, list[int]] = defaultdict(list)
        self._by_ngram: dict[str, list[int]] = defaultdict(list)
        for position, title in enumerate(self.titles):
            self._by_text[title.text].append(position)
            for ngram in _covering_ngrams(title.text):
                self._by_ngram[ngram].append(position)

    def count_known_by(self, month: int) -> int:
        """Return how many of the titles may have appeared by the end of the month."""
        return bisect_right(self._months, month)

    def find_exact(self, text: str) -> list[int]:
        """Return the positions of the titles that equal the normalized text, whatever their date."""
        return self._by_text.get(text, [])

    def find_by_ngrams(self, text: str, n_known: int) -> list[int]:
        """Return the positions below `n_known` of the titles that share a rare n-gram with the text."""
        found: set[int] = set()
        for positions in filter(None, map(self._by_ngram.get, all_ngrams(text))):
            n_titles = bisect_left(positions, n_known)
            if n_titles <= MAX_TITLES_PER_NGRAM:
                found.update(positions[:n_titles])
        return sorted(found)

    def postings(self) -> Iterator[tuple[str, Row]]:
        """Yield each indexed title and n-gram with every paper that can affect what a look-up of it finds."""
        for text, positions in self._by_text.items():
            for position in positions:
                yield text, self.titles[position].paper
        for ngram, positions in self._by_ngram.items():
            # One title beyond the limit is enough to show that the n-gram is too common.
            for position in positions[: MAX_TITLES_PER_NGRAM + 1]:
                yield ngram, self.titles[position].paper


def all_ngrams(text: str) -> list[str]:
    """Return the n-gram at every position of the text."""
    return [text[start : start + NGRAM_CHARS] for start in range(len(text) - NGRAM_CHARS + 1)]


def _covering_ngrams(text: str) -> set[str]:
    """Return n-grams that cover the text. Only the last may overlap another."""
    starts = range(0, len(text) - NGRAM_CHARS, NGRAM_CHARS)
    return {text[-NGRAM_CHARS:], *(text[start : start + NGRAM_CHARS] for start in starts)}


def _titles_of(paper: Row) -> list[Title]:
    """Return the forms of the paper's title that a reference may give: the whole, and each long part."""
    whole = normalize_text(paper["title"])
    if len(whole) < MIN_TITLE_CHARS or whole.startswith("proceedingsof"):
        return []
    surnames = [name for name in map(surname, paper["authors"]) if len(name) > 1]
    on_biorxiv = re.match(biorxiv.DOI_PREFIX, paper["doi"] or "")
    is_preprint = bool(arxiv_month(paper["arxiv"] or paper["paper_id"]) or on_biorxiv)
    parts = map(normalize_text, re.split(r": | [-–—]+ ", paper["title"], maxsplit=1))
    long_parts = [part for part in parts if len(part) >= MIN_PART_LETTERS]
    forms = dict.fromkeys([whole, *long_parts])
    return [Title(text, text == whole, surnames, is_preprint, paper) for text in forms]
