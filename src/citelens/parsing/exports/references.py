"""Read the references that a database, such as Web of Science or Scopus, lists for a paper.

An export has about fifty references for each paper, so they are most of the work of reading it. They are
therefore built as plain dicts, which `reference_fields` keeps in the form that the record's model would give.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from citelens.parsing.exports.fields import find_arxiv, find_doi, first_page
from citelens.parsing.exports.source import Fields
from citelens.text.identifiers import LENS_ID, database_ids

CACHED_REFERENCES = 2**15  # The papers of one field cite the same works again and again.
# This matches the end of "Okoro A, 2010, J TREES, V46, P623": a volume, a page or an article's number.
_WOS_LOCATOR = re.compile(r"V([A-Z]{0,3} ?\d.*|[IVXL]+)|[Pp]([A-Za-z]{0,4}\d.*)|(?:ARTN|UNSP) (.+)")
_WOS_YEAR = re.compile(r", ([12]\d{3})(?:, |$)")
# This matches an arXiv id that has lost its point, such as "ARXIV160402598V1".
_WOS_ARXIV = re.compile(r"(?i)arxiv(\d{4})(\d{4,5})(?!\d)")
_OPENALEX_WORK = re.compile(r"openalex\.org/[Ww](\d+)")
ID_LIST_CHARS = 100  # A list of ids has its first within this many characters.

_YEAR = re.compile(r"\([12]\d{3}\)")
_LAST_YEAR = re.compile(rf"{_YEAR.pattern}\s*(?:;|$)")  # This matches a year at the end of a reference.
_CAPITAL = "[A-ZÀ-ÖØ-ÞĀ-ſ]"
# This matches "A.B.", "J.-P." or "Yu.A.", and initials that lack points, such as "AB".
_INITIALS = rf"(?:(?:[ -]{{0,2}}{_CAPITAL}[a-z]?\.){{1,6}}|{_CAPITAL}(?:-?{_CAPITAL}){{0,2}}\.?)"
# These match "Okoro, A.B., " and a run of them.
_OLDER_AUTHOR = re.compile(rf"([^\s,;()][^,;()]{{0,40}}, {_INITIALS})(?:, (?:Jr\.|II+))?(?:, |$| (?=\())")
_OLDER_AUTHORS = re.compile(rf"(?:{_OLDER_AUTHOR.pattern})+(?:[Ee]t al\.,? ?)?")
# These match a run of "Okoro A.B., ", and the one full name with which some lists begin: "Okoro, Ada B., ".
_NEWER_AUTHORS = re.compile(rf"(?>(?:[^\s,;:]+ ){{1,4}}?{_INITIALS}(?: Jr\.?)?[,;] |Et al\., )+")
_FULL_NAME = re.compile(rf"([^\s,]+(?: [^\s,]+)?,(?: {_CAPITAL}[^\s,]*){{1,3}}), ")
NAME_CHARS = 40  # A longer text between two semicolons is no author's name.
_VOLUME_OR_ISSUE = re.compile(r"(?i)(?:suppl\.? |part |[a-z])?\d[\d/-]*(?: ?[a-z]+\.?(?: \d+)?)?")
# This matches what follows the journal in "Title (2010) Journal, 46 (2), pp. 623-630", or a book's details.
_OLDER_LOCATOR = re.compile(
    r", (?=\d|pp?\. |,|art\. |http)(?:(\d[\w-]*)(?: \([^()]*\))?(?:, )?)?(?:(?:pp?\.|art\. no\.) (\w+))?"
)


def reference_fields(
    *,
    title: str = "",
    authors: Sequence[str] = (),
    year: int | None = None,
    arxiv: str | None = None,
    doi: str | None = None,
    ids: Sequence[str] = (),
    venue: str | None = None,
    volume: str | None = None,
    page: str | None = None,
    text: str | None = None,
) -> Fields:
    """Return all the fields of a reference."""
    return {
        "key": None,
        "title": title,
        "authors": authors,
        "year": year,
        "arxiv": arxiv,
        "doi": doi,
        "ids": ids,
        "venue": venue,
        "volume": volume,
        "page": page,
        "text": text,
    }


@lru_cache(maxsize=CACHED_REFERENCES)
def wos_reference(text: str) -> Fields:
    """Read a reference such as "Okoro A, 2010, J TREES, V46, P623, DOI 10.1000/x"."""
    citation, _, dois = text.partition(", DOI ")
    if dois.startswith("["):  # Of several DOIs, some may be cut short.
        dois = max(dois.strip("[]").split(", "), key=lambda doi: len(find_doi(doi) or ""))
    if dated := _WOS_YEAR.search(f", {citation}"):
        author, source = dated.string[2 : dated.start()], dated.string[dated.end() :]
    else:
        author, _, source = citation.partition(", ")
    parts = source.split(", ")
    volume = page = None
    while parts and (locator := _WOS_LOCATOR.fullmatch(parts[-1])):
        volume, page = locator[1] or volume, locator[2] or locator[3] or page
        parts.pop()
    return reference_fields(
        authors=[author.lstrip("*")] if author and author != "[Anonymous]" else [],
        year=int(dated[1]) if dated else None,
        arxiv=find_arxiv(_WOS_ARXIV.sub(r"arXiv:\1.\2", text)) if "arxiv" in text.lower() else None,
        doi=find_doi(dois) if dois else None,
        venue=", ".join(parts) or None,
        volume=volume,
        page=page,
        text=text,
    )


def scopus_references(text: str) -> list[Fields]:
    """Read a list of references in any of Scopus's layouts.

    The older layout is "Okoro, A., Lind, B., Title (2010) Journal, 46 (2), pp. 623-630". The newer one is
    "Okoro A., Lind B., Title, Journal, 46, 2, pp. 623-630, (2010)", whose authors may be separated by the
    same semicolon as the references.
    """
    pieces = [piece for piece in map(str.strip, text.replace("\n", " ").rstrip("; ").split("; ")) if piece]
    if 2 * len(_LAST_YEAR.findall(text)) > len(_YEAR.findall(text)):
        return [_newer_reference(entry) for entry in _join_newer(pieces)]
    entries: list[str] = []
    for piece in pieces:
        # Only the start of a reference has authors, and only one of its pieces has the year.
        continues = entries and not (_YEAR.search(piece) and _YEAR.search(entries[-1]))
        if continues and not _OLDER_AUTHORS.match(piece) and not _YEAR.match(piece):
            entries[-1] += f"; {piece}"
        else:
            entries.append(piece)
    return [_older_reference(entry) for entry in entries]


def _ends_in_year(text: str) -> bool:
    return text[-1:] == ")" and _YEAR.fullmatch(text[-6:]) is not None


def _join_newer(pieces: list[str]) -> Iterator[str]:
    """Yield whole references, from the pieces that the semicolons among authors or in a title leave."""
    entry = ""
    only_names = True
    for piece in pieces:
        if not only_names and _NEWER_AUTHORS.match(f"{piece}, "):  # The one before it has no year.
            yield entry
            entry, only_names = "", True
        entry = f"{entry}; {piece}" if entry else piece
        if _ends_in_year(piece):
            yield entry
            entry, only_names = "", True
        else:
            only_names = only_names and "," not in piece and len(piece) <= NAME_CHARS
    if entry:
        yield entry


@lru_cache(maxsize=CACHED_REFERENCES)
def _newer_reference(text: str) -> Fields:
    year = int(text[-5:-1]) if _ends_in_year(text) else None
    rest = text[:-6].rstrip(", ") if year else text
    authors: list[str] = []
    if names := _NEWER_AUTHORS.match(f"{rest}, "):
        authors = names[0].replace("Et al., ", "").replace("; ", ", ").split(", ")[:-1]
        if authors and authors[-1].lower() == "et al.":
            authors.pop()
    elif names := _FULL_NAME.match(rest):
        authors = [names[1]]
    parts = rest[names.end() if names else 0 :].split(", ")
    page = parts.pop().partition(" ")[2].partition("-")[0] if parts[-1].startswith(("pp. ", "p. ")) else None
    volume = None
    while len(parts) > 1 and _VOLUME_OR_ISSUE.fullmatch(parts[-1]):
        volume = parts.pop()
    venue = parts.pop() if len(parts) > 1 or (parts and volume) else None
    return _scopus_reference(text, ", ".join(parts), authors, year, venue, volume, page)


@lru_cache(maxsize=CACHED_REFERENCES)
def _older_reference(text: str) -> Fields:
    names = _OLDER_AUTHORS.match(text)
    authors = _OLDER_AUTHOR.findall(names[0]) if names else []
    rest = text[names.end() :] if names else text
    year = _YEAR.search(rest)
    if not year:
        return _scopus_reference(text, "", authors, None, None, None, None)
    title, source = rest[: year.start()], rest[year.end() :]
    locator = _OLDER_LOCATOR.search(source)
    venue = source[: locator.start() if locator else None].strip(", ")
    volume, page = locator.groups() if locator else (None, None)
    if not title and not volume:  # A book's title stands where a journal's name would.
        title, venue = venue, ""
    return _scopus_reference(text, title, authors, int(year[0][1:-1]), venue, volume, page)


def _scopus_reference(
    text: str,
    title: str,
    authors: list[str],
    year: int | None,
    venue: str | None,
    volume: str | None,
    page: str | None,
) -> Fields:
    return reference_fields(
        title=title.strip(" ,"),
        authors=authors,
        year=year,
        arxiv=find_arxiv(text),
        doi=find_doi(text) if "10." in text else None,
        venue=venue or None,
        volume=volume,
        page=page,
        text=text,
    )


def listed_references(text: str) -> list[Fields]:
    """Read a table's cell of references, which may list ids, or entries as a database writes them."""
    start = text[:ID_LIST_CHARS]
    if _OPENALEX_WORK.search(start):
        return [reference_fields(ids=[f"openalex:w{number}"]) for number in _OPENALEX_WORK.findall(text)]
    if LENS_ID.search(start):
        return [reference_fields(ids=[f"lens:{work.lower()}"]) for work in LENS_ID.findall(text)]
    if text.startswith("[") and "]|" in text:
        return [_dimensions_reference(entry) for entry in re.split(r";\s*(?=\[)", text)]
    if _YEAR.search(text):
        return scopus_references(text)
    entries = [entry for entry in re.split(r";\s+|[;|,]\s*(?=10\.\d{4}|http)|\n", text) if entry]
    if re.search(r", [12]\d{3}, ", text):
        return [wos_reference(entry) for entry in entries]
    # A cell of anything else, such as a number or a note, is no list of references.
    dois = [find_doi(entry) for entry in entries]
    return [
        reference_fields(doi=doi, text=entry) for doi, entry in zip(dois, entries, strict=True) if any(dois)
    ]


def _dimensions_reference(text: str) -> Fields:
    """Read "[Okoro, A.; Lind, B.]|[author ids]|Journal|2010|46|2|623-630|DOI|pub.123|times cited"."""
    authors, _, venue, year, volume, _, pages, doi, work = [*text.split("|"), *[""] * 9][:9]
    return reference_fields(
        authors=[name.strip() for name in authors.strip("[]").split(";") if name.strip()],
        year=int(year) if re.fullmatch(r"[12]\d{3}", year) else None,
        doi=find_doi(doi),
        ids=database_ids(work),
        venue=venue or None,
        volume=volume or None,
        page=first_page(pages),
    )
