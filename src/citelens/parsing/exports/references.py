"""Read the references that Web of Science and Scopus list for a paper.

An export has about fifty references for each paper, so they are most of the work of reading it. They are
therefore built as plain dicts, which `reference_fields` keeps in the form that the record's model would give.
"""

import re
from collections.abc import Sequence

from citelens.parsing.exports.fields import find_arxiv, find_doi
from citelens.parsing.exports.source import Fields

# This matches "Okoro A, 2010, J TREES, V46, P623". Any part may be missing.
_WOS_REFERENCE = re.compile(
    r"(?:(?P<author>(?![12]\d{3}, ).+?), (?=[12]\d{3}(?:,|$))|(?P<undated>(?![12]\d{3}, )[^,]+), )?"
    r"(?:(?P<year>[12]\d{3})(?:, |$))?"
    r"(?P<venue>(?![VP]\d).*?)?(?:(?:^|, |(?<=, ))V(?P<volume>[A-Z]{0,3} ?\d[^,]*|[IVXL]+))?"
    r"(?:(?:^|, |(?<=, ))[Pp](?P<page>[A-Za-z]{0,4}\d[^,]*))?(?:, (?:ARTN|UNSP) (?P<number>[^,]+))?"
)
# This matches an arXiv id that has lost its point, such as "ARXIV160402598V1".
_WOS_ARXIV = re.compile(r"(?i)arxiv(\d{4})(\d{4,5})(?!\d)")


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


def wos_reference(text: str) -> Fields:
    """Read a reference such as "Okoro A, 2010, J TREES, V46, P623, DOI 10.1000/x"."""
    citation, _, dois = text.partition(", DOI ")
    if dois.startswith("["):  # Of several DOIs, some may be cut short.
        dois = max(dois.strip("[]").split(", "), key=lambda doi: len(find_doi(doi) or ""))
    parts = _WOS_REFERENCE.fullmatch(citation)
    if not parts:
        return reference_fields(doi=find_doi(dois), text=text)
    author, undated, year, venue, volume, page, number = parts.groups()
    author = (author or undated or "").lstrip("*")
    arxiv = None
    if "arxiv" in text.lower():
        arxiv = find_arxiv(_WOS_ARXIV.sub(r"arXiv:\1.\2", text))
    return reference_fields(
        authors=[author] if author and author != "[Anonymous]" else [],
        year=int(year) if year else None,
        arxiv=arxiv,
        doi=find_doi(dois) if dois else None,
        venue=venue.rstrip(", ") or None if venue else None,
        volume=volume,
        page=page or number,
        text=text,
    )
