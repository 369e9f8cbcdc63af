"""Link a reference to a corpus paper, by identifier or by title. No link is better than a wrong one.

A paper from after the citing one must neither win a link nor spoil it: that would be a leak.
"""

import re
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz import fuzz

from citelens.corpus.catalogue import Catalogue
from citelens.corpus.schema import Row
from citelens.corpus.supplements import completeness, is_supplement
from citelens.corpus.titles import Title, TitleIndex
from citelens.text.months import DateRange, date_of
from citelens.text.names import normalize_text

LONG_TITLE_LETTERS = 30  # a shorter title ("Deep learning") needs an author in common to be believed
ALIKE, ALIKE_WITH_AUTHORS = 90, 85  # percent; the second where the first two authors and the year agree
PREPRINT_YEARS = 3  # from a preprint to the publication that a reference may cite
USUAL_ENTRY_CHARS = 230  # a longer entry may be several that ran together
MAX_SEARCHED_CHARS = 20_000  # of an entry, since each title that may be in it is sought in all of it
_STOPS = re.compile(r"[.?!,;“”\"()]|''|\b(?:19|20)\d\d[a-z]?\b| (?=In [A-Z]|Proc|Comput)")
_OTHER_KIND = re.compile(r"(?i)\b(?:thesis|dissertation|tech(?:nical|\.) rep)")
_NUMBERS = re.compile(r"\d+")


class _Match(NamedTuple):
    start: int  # in the entry's letters
    end: int
    rank: tuple[int, bool]
    title: Title
    shares_author: bool  # with the reference

    @property
    def paper(self) -> Row:
        return self.title.paper


class Linker:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._index = catalogue, TitleIndex(catalogue.papers)

    def link(self, reference: Row, citing: DateRange) -> list[tuple[Row, Row | None]]:
        """The reference with its paper, then one without a key for each further paper that its text names.

        A later paper comes back only where no earlier one fits, so that it can be counted as dropped.
        """
        by_id = self._catalogue.find_all(reference["arxiv"]) + self._catalogue.find_all(reference["doi"])
        if earlier := [paper for paper in by_id if date_of(paper).earliest <= citing.latest]:
            return [(reference, min(earlier, key=is_supplement))]
        entry, known, titles = _Entry(reference), self._index.known_by(citing.latest), self._index.titles
        exact = {
            index: found for index in self._index.exact(entry.title) if (found := entry.match(titles[index]))
        }
        matches = [match for index, match in exact.items() if index < known]
        if not matches or len(reference["text"] or "") > USUAL_ENTRY_CHARS:
            others = (titles[i] for i in self._index.sharing_a_piece(entry.letters, known) if i not in exact)
            matches += filter(None, map(entry.match, others))
        if not matches:
            return [(reference, next(iter(by_id + [match.paper for match in exact.values()]), None))]
        matches = [match for match in matches if not any(_accompanies(match, other) for other in matches)]
        own = None
        further: list[tuple[Row, Row | None]] = []
        for match in sorted(
            filter(lambda match: _wins(match, matches), matches), key=lambda match: match.start
        ):
            if own is None and match.start <= entry.title_end:
                own = match.paper
            elif match.paper is not own:
                further.append(
                    (reference | {"key": None, "title": "", "authors": [], "year": None}, match.paper)
                )
        return [(reference, own or next(iter(by_id), None)), *further]


def _overlap(match: _Match, other: _Match) -> bool:
    return other.start < match.end and match.start < other.end


def _accompanies(match: _Match, other: _Match) -> bool:
    """Return whether the first is a supplement, a poster or slides with the title of the other."""
    if completeness(match.paper) >= completeness(other.paper) or not _overlap(match, other):
        return False
    if is_supplement(match.paper) and not is_supplement(other.paper):
        return match.title.letters in normalize_text(other.paper["title"]) or match.rank[0] <= other.rank[0]
    years = (match.paper["year"], other.paper["year"])
    same_authors = not match.title.surnames or not set(match.title.surnames).isdisjoint(other.title.surnames)
    return (
        normalize_text(match.paper["title"]) == normalize_text(other.paper["title"])
        and (None in years or years[0] == years[1])
        and (same_authors or other.shares_author)
    )


def _wins(match: _Match, matches: list[_Match]) -> bool:
    """Of papers that fit the same place, one must fit best."""
    rivals = (other for other in matches if other is not match and _overlap(match, other))
    return all(
        match.rank > other.rank or (match.rank == other.rank and match.paper is other.paper)
        for other in rivals
    )


class _Entry:
    """A reference, whose parsed title may be misspelt or cut at the wrong place."""

    def __init__(self, reference: Row) -> None:
        self._reference = reference
        self._printed = (reference["text"] or reference["title"])[:MAX_SEARCHED_CHARS]
        self.title, self.letters = normalize_text(reference["title"]), normalize_text(self._printed)
        self._names = self.letters if reference["text"] else normalize_text(" ".join(reference["authors"]))
        self._title_start = max(0, self.letters.find(self.title))
        self.title_end = self._title_start + max(len(self.title), 60)

    def match(self, title: Title) -> _Match | None:
        shared = [name in self._names for name in title.surnames]
        if not any(shared) and title.letters not in self.letters:
            return None
        same_year = (
            title.paper["year"] == self._reference["year"] or str(title.paper["year"]) in self._printed
        )
        sure = same_year and bool(shared) and all(shared[:2])
        if not (sure or title.is_whole):
            return None
        score, start, end = self._find(title.letters, sure)
        if not score or not self._fits(title, any(shared), same_year, exact=score == 100, start=start):
            return None
        return _Match(start, end, (round(score) - 3 * (not title.is_whole), same_year), title, any(shared))

    def _find(self, letters: str, sure: bool) -> tuple[float, int, int]:
        """The score and the place of a title. Stops must frame it, or it is part of a longer one."""
        cutoff = ALIKE_WITH_AUTHORS if sure else ALIKE
        if (score := fuzz.ratio(letters, self.title, score_cutoff=cutoff)) and _same_numbers(
            letters, self.title
        ):
            return score, self._title_start, self._title_start + len(self.title)
        found = len(letters) < len(self.letters) and fuzz.partial_ratio_alignment(
            letters, self.letters, score_cutoff=cutoff
        )
        if not found or not _same_numbers(letters, self.letters[found.dest_start : found.dest_end]):
            return 0, 0, 0
        slack = 2 + round(len(letters) * (100 - found.score) / 100)
        framed = [
            any(abs(end - stop) <= slack for stop in self._stops)
            for end in (found.dest_start, found.dest_end)
        ]
        distinctive = sure and found.score >= 95 and len(letters) >= 40
        return found.score * (all(framed) or (distinctive and any(framed))), found.dest_start, found.dest_end

    @cached_property
    def _stops(self) -> list[int]:
        """The places among the entry's letters where a title may begin or end."""
        inner = (edge for stop in _STOPS.finditer(self._printed) for edge in stop.span())
        edges = [0, *inner, len(self._printed)]
        return [0, *accumulate(len(normalize_text(self._printed[a:b])) for a, b in pairwise(edges))]

    def _fits(self, title: Title, shared: bool, same_year: bool, exact: bool, start: int) -> bool:
        """Authors and year must agree too: titles recur, as a thesis, in a journal or a year later."""
        unknown = not (title.surnames and self._names)
        if not (shared or (exact and (unknown or len(title.letters) >= LONG_TITLE_LETTERS))):
            return False
        years = (self._reference["year"], title.paper["year"])
        if title.is_preprint:
            return None in years or -1 <= years[0] - years[1] <= PREPRINT_YEARS or (shared and exact)
        other_kind = _OTHER_KIND.search(self._printed)
        if (
            other_kind
            and 0
            <= len(normalize_text(self._printed[: other_kind.start()])) - start - len(title.letters)
            < 25
        ):
            return False
        return None in years or same_year


def _same_numbers(title: str, other: str) -> bool:
    """Titles that differ in a number, as Task 4 and Task 5 do, are different papers."""
    numbers = _NUMBERS.findall(title)
    return not numbers or numbers == _NUMBERS.findall(other)
