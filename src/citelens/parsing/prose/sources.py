"""Find the journal, volume and page in an entry of a reference list, and tell the journal from the title.

Many styles in physics and chemistry print no title, as in "A. Okoro, Phys. Rev. D 91, 083509 (2015)". Such an
entry is linked by its first author, year, volume and page. A locator is the volume with the page.
"""

import re
from typing import NamedTuple

from citelens.parsing.prose.author_lists import YEAR

_DASH = "[-–—−‐‑]"
_MONTH = r"(?: [A-Z][a-z]{2,8}\.?(?:[-/][A-Z][a-z]{2})?(?: \d{1,2})?)?"
# This matches "2010;46(2):623", "2010, 46, 623", "46, 623-630 (2010)", "46 (2) (2010) 623", "46(2), pp. 623"
# and "vol. 46, no. 2, pp. 623". No word in lower case may follow, as one does in a title's "2, 4-D and".
_LOCATOR = re.compile(
    rf"(?=[\dVv])(?<![\d/:–-])"
    rf"(?:(?P<year>{YEAR})(?P<suffix>[a-z])?{_MONTH}(?: \[cited [^\]]{{4,15}}\])? ?[;,] ?)?"
    r"(?:[Vv]ol(?:ume|\.)? ?)?(?P<volume>\d{1,4}[A-Za-b]?)(?:[-–]\d{1,4}(?= ?\())?"
    rf"(?:,? ?\((?!{YEAR}\))[^()]{{1,20}}\)|,? (?:[Nn]o\.|[Ii]ssue|Suppl\.?|Pt\.?) ?[\w–-]{{1,7}})*"
    rf"(?: ?\((?P<inner_year>{YEAR})\)[,:]? ?| ?[,:] ?| )"
    r"(?:(?:pp?\.?|pages?|Article|art\. no\.) ?)?"
    rf"(?P<page>[A-Za-z]{{0,4}}\d{{1,9}})(?:(?: ?{_DASH}{{1,2}} ?[A-Za-z]{{0,2}}|e)\d{{1,7}})?"
    r"(?=$|[.,;](?! ?(?!doi|https?|www|arXiv|[a-z-]+/\d|and ref|e\d|[b-z]\) )[a-z])"
    r"| ?[(\[]| (?:https?|doi|DOI|PMID|arXiv))"
)
# This matches a full stop, a question mark or a comma, with its space, at which a title may end.
_STOP = re.compile(r"[.?!]+[”\"’]? |[.?](?=[A-Z][a-z])")
_COMMA = re.compile(r",[”\"’]? ")
# This matches a word in lower case that has no place in a journal's name.
_PROSE_WORD = re.compile(
    r"(?<![\w'’.-])(?!(?:and|of|the|for|in|on|de[rls]?|für|und|et|la|di|da|do|npj)\b)[a-z]{2,}\b(?!\.)"
)
# This matches the end of a whole word, such as "Learning" or "Structures", unlike that of "Gastroenterol".
_WHOLE_WORD = re.compile(
    r"(?:\w{4}[ey]|\w{5}(?:a|(?<!th)er|(?<!er|en|hy)s)|\w{3}(?:[etkdlmgh]s|ion|ing|(?<!m)ed|um|ent|ism|ical|iew|ach|th|ork)|[\d)\]]|[A-Z]{2})$"
)
# This matches the start of what follows a title but is no journal, such as "In Proceedings" or "Available".
_OTHER_SOURCE = re.compile(r"(?i)in:? |proc|available|arxiv|https?:|\(?eds?\b|paper presented|technical rep")
MAX_VENUE_CHARS = 150


class Locator(NamedTuple):
    """Where in a journal an entry's work appeared."""

    start: int  # the offset in the entry
    volume: str | None
    page: str
    year: str | None  # if it is printed with the volume and page
    suffix: str | None  # the b of 2010b


def find_locator(text: str, start: int) -> Locator | None:
    """Return the first volume and page after this offset, or None."""
    for match in _LOCATOR.finditer(text, start):
        volume, page, year = match["volume"], match["page"], match["year"] or match["inner_year"]
        before = text[max(start, match.start() - 12) : match.start()]
        if not re.search(r"[^\W\d]", before) or re.search(r"(?i)(?:\b(?:pp?\.|pages|no\.)|\d\.) ?$", before):
            continue
        after = text[match.end() : match.end() + 12]
        if not year and (year_after := re.match(rf" ?\(({YEAR})\)", after)):
            year = year_after[1]
        is_dated = year or re.match(rf", ?{YEAR}", after)
        # "1, 2, 3-triazole" is part of a title. "Report 12, 2010" ends in a year, and not in a page.
        ends_in_year = re.fullmatch(YEAR, page) and match.end() == match.end("page")
        if not is_dated and (ends_in_year or re.match(r", ?\d+[-,]", after)):
            continue
        if not is_dated and re.fullmatch(YEAR, volume):  # Some journals have no volumes.
            return Locator(match.start(), None, page, volume, None)
        return Locator(match.start(), volume, page, year, match["suffix"])
    return None


def split_title_and_venue(text: str, uses_commas: bool) -> tuple[str, str] | None:
    """Split what stands between the authors and the locator, or return None if no journal's name ends it.

    The title is empty if the text is only a journal's name. `uses_commas` tells that a comma ends the title.
    """
    text = re.sub(r"(?: \(\d{4}\))? \[Internet\]", "", text).rstrip(" ,;:(")
    ends = [0, *(stop.end() for stop in _STOP.finditer(text) if stop.end() < len(text))]
    if uses_commas:
        ends = sorted({*ends, *(comma.end() for comma in _COMMA.finditer(text))})
    parts = [text[start:end] for start, end in zip(ends, [*ends[1:], len(text)], strict=True)]
    first = len(parts) - 1  # This becomes the first part of the journal's name.
    if first and re.match(r"(?:Part|Ser(?:ies|\.)|Sect(?:ion|\.)) [A-Z]\b", parts[-1]):
        first -= 1
    while first and _is_abbreviated(parts[first - 1], uses_commas):
        first -= 1
    title, venue = text[: ends[first]], text[ends[first] :]
    has_other_source = any(_OTHER_SOURCE.match(part) for part in parts[1:first])
    if len(venue) > MAX_VENUE_CHARS or has_other_source or (first and re.match("[Ii]n:? ", venue)):
        return None
    if not title and (len(_PROSE_WORD.findall(venue)) > 0 or len(venue.split()) > 9):
        return None
    return title.rstrip(" ,").removesuffix("."), venue.strip()


def opens_with_journal(text: str) -> bool:
    """Return whether the text begins with two abbreviations, as "Phys. Rev." does and no title would."""
    opening = re.match(
        r"([A-Z][a-z]{0,9}\.) ?([A-Z][a-z]{0,9}\.)(?<![A-Z]\.[A-Z]\.)(?<![A-Z]\. [A-Z]\.)", text
    )
    return bool(opening and all(_is_abbreviated(word, uses_commas=False) for word in opening.groups()))


def _is_abbreviated(part: str, uses_commas: bool) -> bool:
    """Return whether the part, such as "Natl Acad. ", can open or continue a journal's abbreviated name."""
    words = part.rstrip(" ,").split()
    if not 0 < len(words) <= 4 or not words[-1].endswith(".") or _PROSE_WORD.search(part):
        return False
    if not words[0][0].isalpha():
        return False
    # Where a comma ends the title, a full stop can only be that of an abbreviation.
    last = words[-1].rstrip(".")
    return uses_commas or not (last[:1].islower() or _WHOLE_WORD.search(last))
