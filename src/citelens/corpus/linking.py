"""Link a reference to a corpus paper, by identifier or by title. No link is better than a wrong one."""

import re
import unicodedata
from collections import defaultdict

from citelens.corpus.catalogue import Catalogue, Row, date_of
from citelens.months import Date

MIN_TITLE_LETTERS = 8
LONG_TITLE_LETTERS = 30  # a shorter title ("Deep learning") needs an author in common to be believed
MAX_YEARS_APART = 3  # between a preprint and the publication that a reference may cite


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text).casefold())


class Linker:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._by_title: dict[str, list[Row]] = defaultdict(list)
        for paper in catalogue.papers:
            if len(title := _letters(paper["title"])) >= MIN_TITLE_LETTERS:
                self._by_title[title].append(paper)

    def link(self, reference: Row, citing: Date) -> Row | None:
        if paper := self._catalogue.find(reference["arxiv"]) or self._catalogue.find(reference["doi"]):
            return paper
        later = None
        # A title often comes with its venue attached.
        for title in dict.fromkeys(map(_letters, (reference["title"], reference["title"].split(". ")[0]))):
            alike = [paper for paper in self._by_title.get(title, ()) if _plausible(reference, paper, title)]
            # A paper from after the citing one must neither win a link nor spoil it: that would be a leak.
            earlier = [paper for paper in alike if date_of(paper).earliest <= citing.latest]
            if len(earlier) > 1:
                earlier = [paper for paper in earlier if paper["year"] == reference["year"]] or earlier
            if earlier:
                return earlier[0] if len(earlier) == 1 else None
            later = later or next(iter(alike), None)
        return later


def _plausible(reference: Row, paper: Row, title: str) -> bool:
    names = _letters(" ".join(reference["authors"]))
    surnames = [_letters(name.split(",")[0].rsplit(" ", 1)[-1]) for name in paper["authors"]]
    if any(len(surname) > 1 and surname in names for surname in surnames):
        return True
    years = (reference["year"], paper["year"])
    near = None in years or abs(years[0] - years[1]) <= MAX_YEARS_APART
    return near and (len(title) >= LONG_TITLE_LETTERS or not (names and surnames))
