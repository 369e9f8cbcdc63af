"""Link an entry of a reference list to a corpus paper, by an id, by fuzzy title match, or by its locator.

An id is a DOI, an arXiv id or an id in a database. A locator is the first author, year, volume and page,
which is all that some databases tell of a reference.

No link is better than a wrong one. A paper from after the citing one must neither win a link nor prevent it,
because that would leak the future. Titles are compared as normalized text: lower-case letters and digits,
without spaces. Positions count those characters, and similarity is RapidFuzz's ratio from 0 to 100.
"""

import re
from collections import defaultdict
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz import fuzz

from citelens.corpus.catalogue import Catalogue
from citelens.corpus.schema import Row
from citelens.corpus.supplements import completeness, is_supplement
from citelens.corpus.titles import LONG_TITLE_CHARS, Title, TitleIndex
from citelens.corpus.works import identifiers, locator
from citelens.text.months import DateRange, date_of
from citelens.text.names import normalize_text

MIN_SIMILARITY = 90
MIN_CORROBORATED_SIMILARITY = 85  # This applies where the first two authors and the year agree.
DISTINCTIVE_SIMILARITY = 95  # A corroborated match of a long title needs only one boundary if this close.
DISTINCTIVE_TITLE_CHARS = 40  # The title must be this long for that.
PARTIAL_TITLE_PENALTY = 3  # It is taken off the similarity of a title's part before or after its colon.
MIN_TITLE_SPAN_CHARS = 60  # A reference's title may begin this far from where its parsed title does.
THESIS_GAP_CHARS = 25  # A word such as "thesis" within this distance after a title describes that title.
PREPRINT_YEARS = 3  # A reference may cite a preprint's publication up to this many years later.
VENUE_LETTERS = 6  # So much of an abbreviated venue is compared. Its end may add a place or a series.
USUAL_ENTRY_CHARS = 230  # A longer entry may be several that ran together.
MAX_SEARCHED_CHARS = 20_000  # An entry is cut here, since each candidate title is sought in all of it.
_TITLE_BOUNDARY = re.compile(r"[.?!,;“”\"()]|''|\b(?:19|20)\d\d[a-z]?\b| (?=In [A-Z]|Proc|Comput)")
_THESIS_OR_REPORT = re.compile(r"(?i)\b(?:thesis|dissertation|tech(?:nical|\.) rep)")
_NUMBERS = re.compile(r"\d+")


class _Match(NamedTuple):
    """A corpus paper's title, found at `start:end` of a reference's normalized text."""

    start: int
    end: int
    score: int
    same_year: bool
    shares_author: bool
    title: Title

    @property
    def paper(self) -> Row:
        return self.title.paper

    @property
    def rank(self) -> tuple[int, bool]:
        """Return the key by which overlapping matches are compared. The greater one is better."""
        return self.score, self.same_year


class Linker:
    """Finds the corpus papers that references name."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._by_locator: dict[str, list[Row]] = defaultdict(list)
        for paper in catalogue.papers:
            if key := locator(paper):
                self._by_locator[key].append(paper)

    @cached_property
    def _index(self) -> TitleIndex:
        return TitleIndex(self._catalogue.papers)

    def link(self, reference: Row, citing: DateRange) -> list[tuple[Row, Row | None]]:
        """Return pairs of a reference and its paper, for a reference in a paper of the date `citing`.

        The first pair is the given reference with its paper, or with None. Where entries ran together, each
        further paper that the text names follows, with a copy of the reference that has no key.

        A later paper is returned only where no earlier one fits, so that the caller can count it as dropped.
        """
        same_id = [self._catalogue.find_all(identifier) for identifier in identifiers(reference)]
        for papers in same_id:
            if cited := _only_paper(_known_by(papers, citing)):
                return [(reference, cited)]

        # A database's reference has its journal where a title would be sought, and nothing else.
        is_untitled = not reference["title"] and (reference.get("venue") or not reference["text"])
        # These services have resolved their references themselves. A search by title would only take time.
        is_resolved = any(name.startswith(("s2:", "openalex:")) for name in reference.get("ids") or ())
        cited, further = (None, []) if is_untitled or is_resolved else self._link_by_title(reference, citing)
        if not cited or not _known_by([cited], citing):
            later_by_id = (paper for papers in same_id for paper in papers if not _known_by([paper], citing))
            cited = self._link_by_locator(reference, citing) or next(later_by_id, cited)
        return [(reference, cited), *further]

    def _link_by_locator(self, reference: Row, citing: DateRange) -> Row | None:
        """Return the one paper with the reference's first author, year, volume and page, if there is one."""
        papers = self._by_locator.get(locator(reference), [])
        papers = [paper for paper in papers if _may_be_same_venue(reference["venue"], paper["venue"])]
        return _only_paper(_known_by(papers, citing) or papers)

    def _link_by_title(
        self, reference: Row, citing: DateRange
    ) -> tuple[Row | None, list[tuple[Row, Row | None]]]:
        """Return the paper that the reference's title names, and the pairs of any further papers."""
        entry = _Entry(reference)
        titles = self._index.titles
        n_known = self._index.count_known_by(citing.latest)
        exact = {}
        for position in self._index.find_exact(entry.title):
            if match := entry.match(titles[position]):
                exact[position] = match
        matches = [match for position, match in exact.items() if position < n_known]
        if not matches or len(reference["text"] or "") > USUAL_ENTRY_CHARS:
            candidates = self._index.find_by_ngrams(entry.text, n_known)
            others = (titles[position] for position in candidates if position not in exact)
            matches += filter(None, map(entry.match, others))
        if not matches:
            return next((match.paper for match in exact.values()), None), []

        cited = None
        further: list[tuple[Row, Row | None]] = []
        for match in _best_matches(matches):
            if cited is None and match.start <= entry.title_end:
                cited = match.paper
            elif match.paper is not cited:
                without_key: Row = reference | {"key": None, "title": "", "authors": [], "year": None}
                further.append((without_key, match.paper))
        return cited, further


def _known_by(papers: list[Row], citing: DateRange) -> list[Row]:
    """Return those papers that may have appeared by the citing paper's date."""
    return [paper for paper in papers if date_of(paper).earliest <= citing.latest]


def _only_paper(papers: list[Row]) -> Row | None:
    """Return the paper that an id or a locator names, or None if it names several, as a book's DOI may.

    A paper is preferred to its supplements, and records of one title count as one paper.
    """
    if len(papers) > 1:
        papers = [paper for paper in papers if not is_supplement(paper)] or papers
        if len({normalize_text(paper["title"]) for paper in papers}) > 1:
            return None
    return papers[0] if papers else None


def _may_be_same_venue(venue: str | None, other: str | None) -> bool:
    """Return whether either is unknown, or the shorter begins as an abbreviation of the longer would."""
    shorter, longer = sorted((normalize_text(venue or ""), normalize_text(other or "")), key=len)
    letters = iter(longer)  # Each test of membership goes on from the letter that the last one found.
    return all(letter in letters for letter in shorter[:VENUE_LETTERS])


def _best_matches(matches: list[_Match]) -> list[_Match]:
    """Return the matches that are the clear best for their part of the entry, from left to right."""
    papers = [match for match in matches if not any(_accompanies(match, other) for other in matches)]
    winners = [match for match in papers if _beats_rivals(match, papers)]
    return sorted(winners, key=lambda match: match.start)


def _overlap(match: _Match, other: _Match) -> bool:
    return other.start < match.end and match.start < other.end


def _accompanies(match: _Match, other: _Match) -> bool:
    """Return whether the first is a supplement, a poster or slides with the title of the other."""
    if completeness(match.paper) >= completeness(other.paper) or not _overlap(match, other):
        return False
    if is_supplement(match.paper) and not is_supplement(other.paper):
        return match.title.text in normalize_text(other.paper["title"]) or match.score <= other.score
    years = (match.paper["year"], other.paper["year"])
    same_authors = not match.title.surnames or not set(match.title.surnames).isdisjoint(other.title.surnames)
    return (
        normalize_text(match.paper["title"]) == normalize_text(other.paper["title"])
        and (None in years or years[0] == years[1])
        and (same_authors or other.shares_author)
    )


def _beats_rivals(match: _Match, matches: list[_Match]) -> bool:
    """Return whether the match is better than all that overlap it. In a tie of two papers, neither wins."""
    rivals = (other for other in matches if other is not match and _overlap(match, other))
    return all(
        match.rank > other.rank or (match.rank == other.rank and match.paper is other.paper)
        for other in rivals
    )


class _Entry:
    """A reference that is being matched. Its parsed title may have typos, or be cut at the wrong place."""

    def __init__(self, reference: Row) -> None:
        self._reference = reference
        self._printed = (reference["text"] or reference["title"])[:MAX_SEARCHED_CHARS]
        self.title = normalize_text(reference["title"])
        self.text = normalize_text(self._printed)
        self._authors = self.text if reference["text"] else normalize_text(" ".join(reference["authors"]))
        self._title_start = max(0, self.text.find(self.title))
        self.title_end = self._title_start + max(len(self.title), MIN_TITLE_SPAN_CHARS)

    def match(self, title: Title) -> _Match | None:
        """Return where and how well the entry names a corpus title, or None if it does not."""
        has_surname = [surname in self._authors for surname in title.surnames]
        shares_author = any(has_surname)
        if not shares_author and title.text not in self.text:
            return None
        year = title.paper["year"]
        same_year = year == self._reference["year"] or str(year) in self._printed
        corroborated = same_year and shares_author and all(has_surname[:2])
        if not (corroborated or title.is_whole):
            return None
        similarity, start, end = self._locate(title.text, corroborated)
        if not similarity:
            return None
        if not self._metadata_agrees(title, shares_author, same_year, exact=similarity == 100, start=start):
            return None
        score = round(similarity)
        if not title.is_whole:
            score -= PARTIAL_TITLE_PENALTY
        return _Match(start, end, score, same_year, shares_author, title)

    def _locate(self, title: str, corroborated: bool) -> tuple[float, int, int]:
        """Return a title's similarity, start and end in the entry. The similarity is 0 if it is not there.

        The parsed title is tried first, and then the whole text. There, the title must lie between two
        boundaries such as full stops, or it is only part of a longer title.
        """
        not_found = (0, 0, 0)
        cutoff = MIN_CORROBORATED_SIMILARITY if corroborated else MIN_SIMILARITY
        similarity = fuzz.ratio(title, self.title, score_cutoff=cutoff)
        if similarity and _same_numbers(title, self.title):
            return similarity, self._title_start, self._title_start + len(self.title)
        if len(title) >= len(self.text):
            return not_found
        alignment = fuzz.partial_ratio_alignment(title, self.text, score_cutoff=cutoff)
        if not alignment:
            return not_found
        similarity, start, end = alignment.score, alignment.dest_start, alignment.dest_end
        if not _same_numbers(title, self.text[start:end]):
            return not_found

        tolerance = 2 + round(len(title) * (100 - similarity) / 100)  # Each typo may shift an end by one.
        at_boundary = [
            any(abs(edge - boundary) <= tolerance for boundary in self._boundaries) for edge in (start, end)
        ]
        distinctive = (
            corroborated and similarity >= DISTINCTIVE_SIMILARITY and len(title) >= DISTINCTIVE_TITLE_CHARS
        )
        if all(at_boundary) or (distinctive and any(at_boundary)):
            return similarity, start, end
        return not_found

    @cached_property
    def _boundaries(self) -> list[int]:
        """Return the positions in the normalized text at which a title may begin or end."""
        inner = (edge for boundary in _TITLE_BOUNDARY.finditer(self._printed) for edge in boundary.span())
        edges = [0, *inner, len(self._printed)]
        lengths = (len(normalize_text(self._printed[start:end])) for start, end in pairwise(edges))
        return [0, *accumulate(lengths)]

    def _metadata_agrees(
        self, title: Title, shares_author: bool, same_year: bool, exact: bool, start: int
    ) -> bool:
        """Return whether the authors and the year fit the title that was found at `start`.

        They must, because titles recur: as a thesis, in a journal, or a year later.
        """
        authors_unknown = not (title.surnames and self._authors)
        title_suffices = exact and (authors_unknown or len(title.text) >= LONG_TITLE_CHARS)
        if not (shares_author or title_suffices):
            return False
        cited_year, paper_year = self._reference["year"], title.paper["year"]
        year_unknown = cited_year is None or paper_year is None
        if title.is_preprint:
            return (
                year_unknown or -1 <= cited_year - paper_year <= PREPRINT_YEARS or (shares_author and exact)
            )
        if thesis := _THESIS_OR_REPORT.search(self._printed):
            thesis_start = len(normalize_text(self._printed[: thesis.start()]))
            title_end = start + len(title.text)
            if 0 <= thesis_start - title_end < THESIS_GAP_CHARS:
                return False
        return year_unknown or same_year


def _same_numbers(title: str, other: str) -> bool:
    """Return whether `other` has the title's numbers, if any. "Task 4" and "Task 5" are different papers."""
    numbers = _NUMBERS.findall(title)
    return not numbers or numbers == _NUMBERS.findall(other)
