"""Parse one entry of a reference list into its authors, year, title, journal, volume, page and ids.

The entry is a string in any citation style, such as "A. Okoro and B. Lind. 2010. On trees. In Proc. ACL". The
authors are matched first, then the year, and the title is what follows them up to the venue. An entry that
prints no title gets none.
"""

import re
from typing import Any

from citelens.parsing.prose.author_lists import (
    MAX_ENTRY_CHARS,
    PARTICLE,
    YEAR,
    YEAR_NEXT,
    split_names_loosely,
)
from citelens.parsing.prose.entry_authors import read_authors
from citelens.parsing.prose.sources import Locator, find_locator, opens_with_journal, split_title_and_venue
from citelens.parsing.record import Reference

# This matches a year with more text after it, such as "(2010b). ". The groups are the year and its letter.
_EARLY_YEAR = re.compile(rf"(?<![\w/.-])[(\[]?({YEAR})([a-z])?[)\]]?[.,:]? ")
# This matches a lower-case word that has no place in a list of names, such as " trees" but not " van ".
_PROSE = re.compile(rf" (?!and |et al|others|editors?|eds|{PARTICLE} )[a-z]{{2,}}\b")
# This matches a year anywhere, but not in pages such as "1998-2010" or in an arXiv id such as "2004.07180".
_ANY_YEAR = re.compile(rf"(?<![\w/:–-])({YEAR})([a-z])?(?![\w–-]|\.\d)")
# This matches a title in quotation marks, such as “On the growth of trees,”.
_QUOTED = re.compile(r"(?:[“„«\"]|``|‘‘?)(.{8,}?)[,.]?(?:[”»\"]|“(?!\w)|''|’’|’(?!\w))")
_TITLE_END = re.compile(
    # a full stop, but not that of "U.S." or of "E. coli"
    r"(?<!\bvs)(?<!\b[a-z]\.[a-z])(?<![ .][A-Z]\.[A-Z])"
    r"(?!(?<= [A-Z])\. [a-z(])(?<! sp)(?<! spp)\.(?: |$|(?=In ))"
    r"|, (?:[Ii]n:? )?Proc|,? (?:in|In): |,? (?:unter: |https?://|www\.)"  # ", in Proceedings"
    # The space before a venue, as in "Why trees? In Proc." or "Why trees? Tree Letters, 12".
    r"|(?<=[?!]) (?=In\b|Proc|arXiv|CoRR|Trans|Journal|[A-Z][\w .&]{0,50}(?:[,;(]| \d))"
    rf"|,? \(?{YEAR}[a-z]?\)?\.?$|,? arXiv"  # a closing ", 2010." or ", arXiv"
)
# This matches what follows a title and its subtitle in German and other European styles: ". In: ",
# ", Bern: Haupt", ", Bern 1995" or ", Tree Letters 12".
_IMPRINT = re.compile(
    r"[.,]? [Ii]n: |[.,] (?:\d\. \w+\.? )?Aufl|,? (?:unter: |https?://|www\.)"
    rf"|[.,] (?:[A-ZÄÖÜ][\w-]*\.?(?:[ /]|, | am | a\. ?)?){{1,3}}(?:: [A-Z]| {YEAR}\b|\.?$)"
)
# This matches the comma after the title in a style that uses only commas: "On trees, Tree Letters, vol. 2".
_COMMA_END = re.compile(r", (?=[A-Z\d(]|in |vol|pp)")
# This matches a DOI such as "10.1000/xyz123". A line's end may have left spaces in it: after a separator, or
# before its last part.
_DOI = re.compile(
    r"\b10\. ?\d{4,9} ?/ ?(?:(?!PMID|PMCID|https?:)[^\s\"<>]|<\d+::?[^\s<>]+>"
    rf"|(?<=[./_(-]) (?!{YEAR}[a-z]?[.,;)]?(?: |$))(?=\d|[a-z]+[\d.-]\S*\d|[a-z]+\. \d|[A-Z]+[\d.-]+\d)"
    rf"|(?<=\w) (?!\(?{YEAR}\)?\.?$)(?=[a-z]*[\d.()-][\w.()-]+(?:$| PMID)))+"
)
# This matches a new arXiv id, as in "arXiv:2004.07180" or "abs/2004.07180", or an old one, "hep-th/9901001".
_ARXIV = re.compile(r"(?i)(?:arxiv[^\d]{0,30}|abs/ ?)(\d{4}\. ?\d{4,5})|\b((?:cs|math|[a-z]+-[a-z]+)/\d{7})")
# This matches a label at the start of an entry, such as "[12] ".
_LEFTOVER_LABEL = re.compile(r"^\[[^\]]{1,40}\] ")
# This matches the letter that opens an entry of several works, "(a) ", and the one that opens the second.
_FIRST_PART = re.compile(r"\(?a\) ?")
_SECOND_PART = re.compile(r"[.;] \(?b\) ?")
# This matches the dashes that stand for the authors of the entry before.
_SAME_AUTHORS = re.compile(r"[-–—―_]{2,}(?: [-–—―_]+)*|[—―]")
# This matches what stands in the place of the year, before the title.
_UNDATED = re.compile(r"(?i)^\(?(?:in press|forthcoming|to appear|submitted|n\. ?d\.?)\)?[.:,] (?=\w.{10})")
# This matches an institution, whose name may hold commas, before a title in quotation marks.
_INSTITUTION = re.compile(r"[^“\"\d.]{10,150}(?=, [“\"])")
# This matches the address after a web page's title.
_WEB_ADDRESS = re.compile(r"[.,] (?:Available|https?:|www\.)")
# This matches what stands in the place of a title in an entry that has none.
_NO_TITLE = re.compile(
    r"(?i)arxiv[: ]|https?:|www\.|doi[: ]|[a-z-]+/\d{7}|[\W\d]*$"
    r"|available (?:at|from|online)|unter:|(?-i:in [A-Z])"
    r"|ph\.? ?d\b|\[?[a-z-]+/\d{4}"
    r"|\(?(?:in prep|in press|submitted|unpublished|p\w+ communication)\w*\W*(?:\d{4}\W*)?$"
)


def find_identifiers(text: str) -> dict[str, Any]:
    """Return the first DOI and the first arXiv id in the text under "doi" and "arxiv", with None for none."""
    doi, arxiv = _DOI.search(text), _ARXIV.search(text)
    return {
        "doi": _trim_doi(doi[0].replace(" ", "")) if doi else None,
        "arxiv": (arxiv[1] or arxiv[2]).replace(" ", "") if arxiv else None,
    }


def _trim_doi(doi: str) -> str | None:
    """Return the DOI without the punctuation after it, or None if nothing follows its slash."""
    doi = doi.rstrip(".,;)]")
    return None if doi.endswith("/") else doi


def read_entries(texts: list[str]) -> list[Reference]:
    """Parse a list's entries into references with the keys b0, b1 and so on."""
    references: list[Reference] = []
    for index, text in enumerate(texts):
        dashes = _SAME_AUTHORS.match(text) if references else None
        # A stand-in for the repeated authors lets the rest be read as in any other entry.
        reference = read_entry(f"Okoro, A{text[dashes.end() :]}" if dashes else text, f"b{index}")
        if dashes:
            reference.authors[:1] = references[-1].authors
            reference.text = text
        references.append(reference)
    return references


def read_entry(text: str, key: str | None) -> Reference:
    """Parse an entry's text into a reference with this key. Fields that are not found stay empty."""
    printed = text = _LEFTOVER_LABEL.sub("", " ".join(text.split()))[:MAX_ENTRY_CHARS]
    # Some PDFs lose the spaces around italics, or gain one before a comma.
    text = re.sub(r"(?<=[A-Z])et al\. ?", " et al. ", text).replace(" , ", ", ")
    if first_part := _FIRST_PART.match(text):  # Of several works, only the first is read.
        text = _SECOND_PART.split(text[first_part.end() :], maxsplit=1)[0]
    names, names_end = read_authors(text)
    year = YEAR_NEXT.match(text, names_end) if names else None
    locator = find_locator(text, year.end() if year else names_end)

    # Names that fit no known form are taken to end at the first year, or else at the first full stop.
    early_year = None if year or (names and locator and locator.year) else _EARLY_YEAR.search(text)
    is_early = early_year and not (locator and early_year.end() > locator.start)
    if early_year and is_early and _only_names_before(text, names_end, early_year):
        year = early_year
        names = split_names_loosely(text[: year.start()])
    elif not year and (institution := _INSTITUTION.match(text)) and institution.end() > names_end:
        names, names_end = [institution[0]], institution.end()
    elif not names and (stop := re.search(r"(?<=\w\w)[.:] |(?<=[.)]): ", text[:200])):
        names_end = stop.start()
        names = split_names_loosely(text[:names_end])

    start = year.end() if year else names_end
    uses_commas = text[start - 2 : start] == ", " if year else text[start : start + 1] == ","
    fields: dict[str, Any] = _title_and_source(text, start, locator, uses_commas, has_year=bool(year))
    is_web_page = not year and not fields["title"] and _WEB_ADDRESS.match(text, start)
    if is_web_page and not re.search(r"\b[A-Z]{1,2}\b", text[:start]):  # It has a title, but no authors.
        fields["title"], names = text[:start], []
    if not year and locator and locator.year:
        fields |= {"year": locator.year, "suffix": locator.suffix}
    elif year := year or _last_year(text):
        fields |= {"year": year[1], "suffix": year[2]}
    return Reference(key=key, authors=names, text=printed, **fields, **find_identifiers(text))


def _last_year(text: str) -> re.Match[str] | None:
    """Return the year of an entry whose style puts it last, which a day of access may follow."""
    years = list(_ANY_YEAR.finditer(_DOI.sub("", text)))
    accessed = re.search(r"(?i)accessed|retrieved|\[cited", text)
    earlier = [year for year in years if not accessed or year.start() < accessed.start()]
    return (earlier or years)[-1] if years else None


def _title_and_source(
    text: str, start: int, locator: Locator | None, uses_commas: bool, has_year: bool
) -> dict[str, Any]:
    """Return the title, venue, volume and page of an entry whose authors and any year end at `start`."""
    rest = _UNDATED.sub("", text[start:].lstrip(".,:;) "))
    fields: dict[str, Any] = {"title": _title(rest, ends_at_comma=uses_commas and not has_year)}
    # Where a colon follows the authors or the year, a full stop may only part the title from its subtitle.
    follows_colon = ":" in text[start - 2 : start + 1] and not _quoted_title(rest)
    if (
        follows_colon
        and (imprint := _IMPRINT.search(rest, 3))
        and not re.search(r"\. In |\d[(:]", rest[: imprint.start()])
    ):
        fields["title"] = rest[: imprint.start()].strip(" ,")
    start = len(text) - len(rest)
    if locator and locator.start > start:
        between = text[start : locator.start]
        if split := split_title_and_venue(between, uses_commas or (follows_colon and ". " not in between)):
            title, fields["venue"] = split
            fields |= {"volume": locator.volume, "page": locator.page}
            if not _quoted_title(rest) and not re.search(r" [Ii]n: ", between):
                fields["title"] = title
    may_lack_title = "venue" not in fields and (uses_commas or not has_year)
    if _NO_TITLE.match(fields["title"]) or (may_lack_title and opens_with_journal(rest)):
        fields["title"] = ""
    return fields


def _only_names_before(text: str, start: int, year: re.Match[str]) -> bool:
    """Return whether only names stand between `start` and the year, with room for a title after it."""
    between = text[start : year.start()]
    has_sentence_end = re.search(r"[a-z]{3}[.:] \w", between)  # "trees. In"
    if len(text) - year.end() <= 20 or has_sentence_end:
        return False
    return len(_PROSE.findall(between)) <= 1 + between.count(",")


def _quoted_title(rest: str) -> str | None:
    """Return the title in quotation marks with which the text begins, or None."""
    quoted = _QUOTED.match(rest)
    # If words in lower case follow, other than "in", the quotation is only the start of the title.
    return quoted[1] if quoted and not re.match(r":? (?!in\b)[a-z]", rest[quoted.end() :]) else None


def _title(rest: str, ends_at_comma: bool) -> str:
    """Return the title with which the rest of an entry begins, after its authors and any year."""
    if quoted := _quoted_title(rest):
        return quoted
    ends = [_TITLE_END.search(rest, 3), _COMMA_END.search(rest, 10) if ends_at_comma else None]
    return rest[: min((end.start() for end in ends if end), default=len(rest))].strip(" ,")
