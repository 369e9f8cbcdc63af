"""Parse one entry of a reference list into its authors, year, title, DOI and arXiv id.

The entry is a string in any citation style, such as "A. Okoro and B. Lind. 2010. On trees. In Proc. ACL". The
authors are matched first, then the year, and the title is what follows them up to the venue.
"""

import re
from typing import Any

from citelens.parsing.prose.author_lists import (
    MAX_ENTRY_CHARS,
    PARTICLE,
    YEAR,
    YEAR_NEXT,
    match_authors,
    split_names,
    split_names_loosely,
)
from citelens.parsing.record import Reference

# This matches a year with more text after it, such as "(2010b). ". The groups are the year and its letter.
_EARLY_YEAR = re.compile(rf"(?<![\w/.-])[(\[]?({YEAR})([a-z])?[)\]]?[.,:]? ")
# This matches a lower-case word that has no place in a list of names, such as " trees" but not " van ".
_PROSE = re.compile(rf" (?!and |et al|others|editors?|eds|{PARTICLE} )[a-z]{{2,}}\b")
# This matches a year anywhere, but not in pages such as "1998-2010" or in an arXiv id such as "2004.07180".
_ANY_YEAR = re.compile(rf"(?<![\w/:–-])({YEAR})([a-z])?(?![\w–-]|\.\d)")
# This matches a title in quotation marks, such as “On the growth of trees,”.
_QUOTED = re.compile(r"(?:[“\"]|``|‘‘?)(.{8,}?)[,.]?(?:[”\"]|''|’’|’(?!\w))")
_TITLE_END = re.compile(
    r"(?<!\bvs)(?<!\b[a-z]\.[a-z])(?<![ .][A-Z]\.[A-Z])\.(?: |$|(?=In ))"  # a full stop, but not of "U.S."
    r"|, (?:[Ii]n:? )?Proc|, in: "  # ", in Proceedings"
    # The space before a venue, as in "Why trees? In Proc." or "Why trees? Tree Letters, 12".
    r"|(?<=[?!]) (?=In\b|Proc|arXiv|CoRR|Trans|Journal|[A-Z][\w .&]{0,50}(?:[,;(]| \d))"
    rf"|,? \(?{YEAR}[a-z]?\)?\.?$|,? arXiv"  # a closing ", 2010." or ", arXiv"
)
# This matches the comma after the title in a style that uses only commas: "On trees, Tree Letters, vol. 2".
_COMMA_END = re.compile(r", (?=[A-Z\d(]|in |vol|pp)")
# This matches a DOI such as "10.1000/xyz123", without the punctuation after it.
_DOI = re.compile(r"\b10\.\d{4,9}/ ?[^\s\"<>]*[^\s\"<>.,;)\]]")
# This matches a new arXiv id, as in "arXiv:2004.07180" or "abs/2004.07180", or an old one, "hep-th/9901001".
_ARXIV = re.compile(r"(?i)(?:arxiv[^\d]{0,30}|abs/ ?)(\d{4}\. ?\d{4,5})|\b((?:cs|math|[a-z]+-[a-z]+)/\d{7})")
# This matches a label at the start of an entry, such as "[12] ".
_LEFTOVER_LABEL = re.compile(r"^\[[^\]]{1,40}\] ")


def find_identifiers(text: str) -> dict[str, Any]:
    """Return the first DOI and the first arXiv id in the text under "doi" and "arxiv", with None for none."""
    doi, arxiv = _DOI.search(text), _ARXIV.search(text)
    return {
        "doi": doi[0].replace(" ", "") if doi else None,
        "arxiv": (arxiv[1] or arxiv[2]).replace(" ", "") if arxiv else None,
    }


def read_entry(text: str, key: str | None) -> Reference:
    """Parse an entry's text into a reference with this key. Fields that are not found stay empty."""
    text = _LEFTOVER_LABEL.sub("", " ".join(text.split()))[:MAX_ENTRY_CHARS]
    names = []
    names_end = 0
    year = None
    if authors := match_authors(text):
        names_end = authors.end
        names = split_names(text[:names_end], authors.form)
        year = YEAR_NEXT.match(text, names_end)

    # Names that fit no known form are taken to end at the first year, or else at the first full stop.
    early_year = None if year else _EARLY_YEAR.search(text)
    if early_year and _only_names_before(text, names_end, early_year):
        year = early_year
        names = split_names_loosely(text[: year.start()])
    elif not authors and (stop := re.search(r"(?<=\w\w)[.:] ", text[:200])):
        names_end = stop.start()
        names = split_names_loosely(text[:names_end])

    rest = text[year.end() if year else names_end :].lstrip(".,:;) ")
    title = _title(rest, ends_at_comma=not year and text[names_end : names_end + 1] == ",")
    if not year:  # Then the style puts the year last.
        years = list(_ANY_YEAR.finditer(_DOI.sub("", text)))
        year = years[-1] if years else None
    date: dict[str, Any] = {"year": year[1], "suffix": year[2]} if year else {}
    return Reference(key=key, title=title, authors=names, text=text, **date, **find_identifiers(text))


def _only_names_before(text: str, start: int, year: re.Match[str]) -> bool:
    """Return whether only names stand between `start` and the year, with room for a title after it."""
    between = text[start : year.start()]
    has_sentence_end = re.search(r"[a-z]{3}[.:] \w", between)  # "trees. In"
    if len(text) - year.end() <= 20 or has_sentence_end:
        return False
    return len(_PROSE.findall(between)) <= 1 + between.count(",")


def _title(rest: str, ends_at_comma: bool) -> str:
    """Return the title with which the rest of an entry begins, after its authors and any year."""
    quoted = _QUOTED.match(rest)
    # If words in lower case follow, other than "in", the quotation is only the start of the title.
    if quoted and not re.match(r":? (?!in\b)[a-z]", rest[quoted.end() :]):
        return quoted[1]
    ends = [_TITLE_END.search(rest, 3), _COMMA_END.search(rest, 10) if ends_at_comma else None]
    return rest[: min((end.start() for end in ends if end), default=len(rest))].strip(" ,")
