"""Tell whether a work is one that a reference names, though no exact key says so.

Two parses of one entry differ, a preprint's title changes, and some references have no title at all. In doubt
the answer is yes, because to suggest what a draft already cites is the worse mistake.
"""

import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz, process

from citelens.corpus.schema import Row
from citelens.corpus.titles import MIN_PART_LETTERS, MIN_TITLE_CHARS
from citelens.search.terms import words_of
from citelens.text.names import normalize_text, surname

SAME_TITLE = 94  # Two titles that are this similar, in percent, name one work.
SAME_TITLE_BY_AUTHOR = 85  # With the same first author, so does a title that is this similar to a part.
SAME_WORDS_BY_AUTHOR = 80  # So does a title that shares this much of its words, if the years are close.
LONG_TITLE_LETTERS = 40  # A title of this length inside an entry names its work, whoever the authors are.
MIN_ABBREVIATED_WORDS = 2
MAX_ENTRY_CHARS = 600
BYLINE_CHARS = 60  # The first author is named within this many characters of a printed entry.


def same_works(works: Sequence[Row], references: Sequence[Row]) -> np.ndarray:
    """Return a [work, reference] mask of the pairs that seem to be one work."""
    titles = [normalize_text(work["title"] or "") for work in works]
    other_titles = [normalize_text((reference["title"] or "")[:MAX_ENTRY_CHARS]) for reference in references]
    is_same = process.cdist(titles, other_titles, scorer=fuzz.ratio, score_cutoff=SAME_TITLE) > 0
    is_same[np.array([len(title) < MIN_TITLE_CHARS for title in titles], bool)] = False

    entries = [normalize_text(_printed(reference)) for reference in references]
    bylines = [_byline(reference) for reference in references]
    for position, (work, title) in enumerate(zip(works, titles, strict=True)):
        author = surname(work["authors"][0]) if work["authors"] else None
        for other, reference in enumerate(references):
            is_inside = len(title) >= LONG_TITLE_LETTERS and title in entries[other]
            if is_inside or (author in bylines[other] and _is_same_by_one_author(work, reference)):
                is_same[position, other] = True
    for position, other in np.argwhere(is_same):
        is_same[position, other] = not _numbers_differ(works[position], references[other])
    return is_same


def _numbers_differ(work: Row, reference: Row) -> bool:
    """Return whether each title has a number that the other lacks, as two years of one series do."""
    numbers, others = (set(re.findall(r"\d+", entry["title"] or "")) for entry in (work, reference))
    return bool(numbers - others and others - numbers)


def _printed(reference: Row) -> str:
    """Return a reference as it was printed, or else its title or its venue."""
    return (reference.get("text") or reference["title"] or reference["venue"] or "")[:MAX_ENTRY_CHARS]


def _byline(reference: Row) -> set[str]:
    """Return the words among which the surname of a reference's first author is."""
    names = " ".join(reference["authors"][:1]) or (reference.get("text") or "")[:BYLINE_CHARS]
    return {normalize_text(word) for word in (*names.split(), *words_of(names))} | {surname(names)} - {""}


def _is_same_by_one_author(work: Row, reference: Row) -> bool:
    """Return whether a work and a reference that have the same first author are one."""
    if not (work["title"] and reference["title"]):
        volumes = {normalize_text(entry["volume"]) for entry in (work, reference) if entry["volume"]}
        if work["year"] == reference["year"] and len(volumes) < 2:
            return True
    if not work["title"]:  # It may be another edition of a book, which has no volume.
        return not work["volume"] and _abbreviates(work["venue"] or "", _printed(reference))
    if (
        not reference["title"]
        and not reference["volume"]
        and _abbreviates(reference["venue"] or "", work["title"])
    ):
        return True

    title, entry = normalize_text(work["title"]), normalize_text(_printed(reference))
    has_close_years = not (work["year"] and reference["year"]) or abs(work["year"] - reference["year"]) <= 1
    min_letters = MIN_TITLE_CHARS if has_close_years else MIN_PART_LETTERS
    for other in (entry, normalize_text(reference["title"] or "")):
        if (
            min(len(title), len(other)) >= min_letters
            and fuzz.partial_ratio(title, other) >= SAME_TITLE_BY_AUTHOR
        ):
            return True
    words = (" ".join(words_of(entry["title"] or "")) for entry in (work, reference))
    return has_close_years and fuzz.token_set_ratio(*words) >= SAME_WORDS_BY_AUTHOR


def _abbreviates(short: str, text: str) -> bool:
    """Return whether the short words start words of the text in order, as "LANG ENV STAT COMP" may."""
    starts, words = words_of(short), iter(words_of(text))
    is_found = (any(word.startswith(start) for word in words) for start in starts)
    return len(starts) >= MIN_ABBREVIATED_WORDS and all(is_found)
