"""An index of the corpus's titles that finds them in damaged text without comparing all pairs."""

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

MIN_LETTERS = 8
MIN_PART_LETTERS = 20  # of a title before or after its colon, which references often give alone
PIECE = 10  # letters. A damaged title is found by any whole piece that it keeps
COMMON = 40  # titles. A piece that more of them share leads nowhere, and following it would be quadratic


class Title(NamedTuple):
    letters: str
    is_whole: bool
    surnames: list[str]
    is_preprint: bool
    paper: Row


class TitleIndex:
    """Titles stand in order of date. A look-up takes the first `known`, so later ones cannot affect it."""

    def __init__(self, papers: list[Row]) -> None:
        self.titles = [
            t for paper in sorted(papers, key=lambda p: date_of(p).earliest) for t in _titles(paper)
        ]
        self._dates = [date_of(title.paper).earliest for title in self.titles]
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._pieces: dict[str, list[int]] = defaultdict(list)
        for index, (letters, *_) in enumerate(self.titles):
            self._exact[letters].append(index)
            for piece in {
                letters[-PIECE:],
                *(letters[i : i + PIECE] for i in range(0, len(letters) - PIECE, PIECE)),
            }:
                self._pieces[piece].append(index)

    def known_by(self, month: int) -> int:
        return bisect_right(self._dates, month)

    def exact(self, letters: str) -> list[int]:
        return self._exact.get(letters, [])

    def sharing_a_piece(self, letters: str, known: int) -> list[int]:
        found: set[int] = set()
        for sharing in filter(None, map(self._pieces.get, every_piece(letters))):
            if (n := bisect_left(sharing, known)) <= COMMON:
                found.update(sharing[:n])
        return sorted(found)

    def leads(self) -> Iterator[tuple[str, Row]]:
        """Each title and piece, with every paper that can decide what a look-up of it finds."""
        for index, most in ((self._exact, None), (self._pieces, COMMON + 1)):
            yield from ((key, self.titles[i].paper) for key, own in index.items() for i in own[:most])


def every_piece(letters: str) -> list[str]:
    return [letters[start : start + PIECE] for start in range(len(letters) - PIECE + 1)]


def _titles(paper: Row) -> list[Title]:
    whole = normalize_text(paper["title"])
    if len(whole) < MIN_LETTERS or whole.startswith("proceedingsof"):
        return []
    surnames = [name for name in map(surname, paper["authors"]) if len(name) > 1]
    on_biorxiv = re.match(biorxiv.DOI_PREFIX, paper["doi"] or "")
    is_preprint = bool(arxiv_month(paper["arxiv"] or paper["paper_id"]) or on_biorxiv)
    parts = [
        part
        for part in map(normalize_text, re.split(r": | [-–—]+ ", paper["title"], maxsplit=1))
        if len(part) >= MIN_PART_LETTERS
    ]
    return [
        Title(letters, letters == whole, surnames, is_preprint, paper)
        for letters in dict.fromkeys([whole, *parts])
    ]
