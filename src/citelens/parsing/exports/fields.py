"""Turn the values of an export's entry into the fields of a paper record, whatever the export's format.

Markup, placeholders and copyright lines are removed here, identifiers are brought into one form, and the
record gets its id.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from ftfy import fix_encoding
from ftfy.fixes import remove_control_chars, remove_terminal_escapes

from citelens.parsing.exports.source import Fields
from citelens.parsing.limits import UnreadableError
from citelens.text.author_cleaning import decode_entities
from citelens.text.identifiers import arxiv_month, canonical_id, database_ids, is_arxiv_id
from citelens.text.months import DateRange
from citelens.text.names import normalize_text, surname

_INLINE_TAGS = "i|b|u|em|strong|su[bp]|inf|scp?|span|italic|bold|underline|small|font|tt|a|ovl|roman|style"
_BLOCK_TAGS = r"p|br|div|h\d|ul|ol|li|sec|title|abstract|abstracttext|inline-formula|tex(?:-math)?|formula"
# These match the tags of HTML, JATS and MathML by name, since "p<0.05 and n>3" is no tag.
_ATTRIBUTES = r"(?:\s+[\w:-]+\s*=\s*(?:\"[^\"<>]*\"|'[^'<>]*'|[^\s<>]+))*\s*/?>"
_INLINE_TAG = re.compile(rf"(?i)</?(?:(?:jats:)?(?:{_INLINE_TAGS})|mml:\w+){_ATTRIBUTES}")
_BLOCK_TAG = re.compile(rf"(?i)</?(?:jats:[\w-]+|{_BLOCK_TAGS}){_ATTRIBUTES}")
# This matches how the start of a UTF-8 character looks in cp1252. It spares most texts ftfy's slower test.
_MISDECODED = re.compile(r"[Â-ð][\x80-¿Œ-˜–-›€™]")
_PLACEHOLDER = re.compile(
    r"(?i)\[?(?:no (?:abstract|title|author|authors|author name)(?: is)?(?: available| found| listed)?"
    r"|(?:abstract )?not available|anonymous|n/a|(?-i:NA)|null)\.?\]?\.?"
)
_ABSTRACT_LABEL = re.compile(r"(?:Abstract|ABSTRACT)(?:\s*[:.—–]\s*|\s+(?=[A-Z]))")
# This matches the start of a publisher's notice, such as "© 2019 Elsevier" or "Crown Copyright (C) 2019".
# Each alternative begins with a fixed character, which lets the search skip over other text.
_COPYRIGHT = re.compile(
    r"©(?<!\w©)|\([Cc]\) ?(?=(?:19|20)\d\d\b|The Author|Copyright)|Crown [Cc]opyright"
    r"|C(?:opyright|OPYRIGHT):? ?(?:©|\([Cc]\)|(?<=[.?!)] Copyright )(?:19|20)\d\d\b)"
    r"|2(?<=\. 2)0\d\d (?:Elsevier|Springer|Wiley|IEEE|The Authors?)\b|P(?<=[.?!)] P)ublished by [A-Z]"
    r"|This article is protected by copyright|All [Rr]ights [Rr]eserved|\(Psyc(?:INFO|Info) Database Record"
    r"|\[ABSTRACT FROM (?:AUTHOR|PUBLISHER)"
)
COPYRIGHT_CHARS = 700  # A notice, with its licence, begins within this many characters of the abstract's end.
_DOI = re.compile(r"10\.\d{4,9}/[^\s\"]+")
# This matches an arXiv id in a link or a citation, such as "arxiv.org/abs/2004.07180" or "arXiv:2004.07180".
_ARXIV = re.compile(
    r"(?i)(?:arxiv(?:\.org/(?:abs|pdf)/|[:.]? ?)|\babs/(?=\d{4}\.\d{4,5}(?:v\d+)?\s*$))"
    r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?!\d)"
)
# The first pattern that is found in a document's type, as an export names it, gives the record's `kind`.
_KINDS = {
    "book review": r"book.?review",
    "review": r"(?<!peer.)review",
    "preprint": r"preprint|posted.content",
    "editorial": r"editorial",
    "letter": r"letter",
    "correction": r"errat|correction",
    "abstract": r"(?:meeting|conference).abstract|^abst$",
    "article": r"^(?:e?jour|jfull|inpr|j)$|^(?:journal|article)|^(?:research|original|electronic).article",
    "conference paper": r"conf|proceeding|^cpaper$",
    "chapter": r"chap|book.?section|^in(?:book|collection)$",
    "book": r"book|monograph|^(?:mv)?collection$",
    "thesis": r"thes|dissertation",
    "report": r"^(?:tech)?report|^rprt$",
    "web page": r"^(?:elec|online|web.?page|web|www|electronic)$",
    "": r"^(?:misc|gen|generic|document|other|unknown)$",
}


def paper_fields(
    *,
    title: str,
    authors: Iterable[str],
    date: DateRange,
    abstract: str = "",
    doi: str = "",
    links: Iterable[str] = (),
    key: str = "",
    venue: str = "",
    volume: str = "",
    pages: str = "",
    kind: str = "",
    keywords: Iterable[str] = (),
    **others: Any,
) -> Fields:
    """Return a record's fields from an entry's values, or raise an UnreadableError if it has no text.

    `links` are the values that may identify the paper, such as URLs and "pmid:123". `key` is its citation
    key. `others` are further fields of the record, which are taken as they are.
    """
    title, abstract = clean_text(title), clean_abstract(abstract)
    if not title and not abstract:
        raise UnreadableError("the entry has neither a title nor an abstract")
    names = [name for name in map(clean_text, authors) if name]
    links = [link for link in links if link]
    found_doi = find_doi(doi) or next(filter(None, map(_doi_in_link, links)), None)
    arxiv = find_arxiv(" ".join([found_doi or "", *links, venue]))
    # A record's id comes from the first. Other databases give PubMed's in only some of their formats.
    ids = sorted(database_ids(" ".join(links)), key=lambda found: found.startswith("pmid:"))
    first_posted = arxiv_month(arxiv or "")
    if first_posted and DateRange.of(first_posted).latest <= date.latest:
        date = DateRange.of(first_posted)
    return {
        "id": arxiv or found_doi or next(iter(ids), key.strip()) or _digest(title or abstract, names, date),
        "month": date.month,
        "year": date.year,
        "title": title,
        "authors": names,
        "abstract": abstract,
        "arxiv": arxiv,
        "doi": found_doi,
        "ids": ids,
        "venue": clean_text(venue) or None,
        "volume": clean_text(volume) or None,
        "page": first_page(pages),
        "kind": _document_kind(kind),
        "keywords": list(dict.fromkeys(filter(None, map(clean_text, keywords)))),
        "format": "export",
        **others,
    }


def clean_text(text: str) -> str:
    """Return the text on one line, without tags or entities. A placeholder such as "N/A" gives nothing.

    Letters that a program has decoded wrongly, as in "MÃ¼ller", are restored.
    """
    if not text.isascii() and _MISDECODED.search(text):
        text = fix_encoding(text)
    if "&" in text:
        text = decode_entities(decode_entities(text))  # Some exports escape their text twice.
    if "<" in text:
        text = _BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", text))
    text = text.strip()
    if "  " in text or not text.isprintable():
        text = " ".join(text.split())
    if not text.isprintable():
        text = remove_control_chars(remove_terminal_escapes(text))
    text = unicodedata.normalize("NFC", text)
    return "" if _PLACEHOLDER.fullmatch(text) else text


def clean_abstract(text: str) -> str:
    """Return an abstract without markup, the label "Abstract" or the publisher's notice at its end."""
    text = clean_text(text)
    if label := _ABSTRACT_LABEL.match(text):
        text = text[label.end() :]
    # A notice at the very start is followed by the abstract itself, so it is no place to cut.
    notice = _COPYRIGHT.search(text, max(len("Crown Copyright ©"), len(text) - COPYRIGHT_CHARS))
    return text[: notice.start()].rstrip() if notice else text


def find_doi(text: str) -> str | None:
    """Return the first DOI in the text, in lower case, or None."""
    match = _DOI.search(unquote(text) if "%" in text else text)
    if not match:
        return None
    doi = match[0].lower().rstrip(".,;")
    if doi[-1] in ")]}" and sum(map(doi.count, ")]}")) > sum(map(doi.count, "([{")):
        doi = doi[:-1].rstrip(".")
    return None if doi.endswith("/") else doi


def _doi_in_link(link: str) -> str | None:
    """Return the DOI of a doi.org link or after "DOI:". In other links it is unclear where a DOI ends."""
    start = re.search(r"(?i)(?:doi\.org/|^doi:? ?|^)(?=10\.\d{4})", link)
    return find_doi(link[start.end() :]) if start else None


def find_arxiv(text: str) -> str | None:
    """Return the first id in the text that is marked as arXiv's, without its version, or None."""
    match = _ARXIV.search(text) if "rxiv" in text.lower() or "abs/" in text else None
    return canonical_id(match[1]) if match and is_arxiv_id(match[1].lower()) else None


def labelled(database: str, identifier: object) -> str:
    """Return a bare id as a link for `paper_fields`, such as "pmid:123", or nothing if there is no id."""
    return f"{database}:{identifier}" if identifier else ""


def first_page(pages: str) -> str | None:
    """Return the first page of a range such as "pp. 12-19", or None."""
    first = re.split(r"[-–—‐,;+]", re.sub(r"^pp?\. ?", "", clean_text(pages)), maxsplit=1)[0].strip()
    return first if re.search(r"\d|^[ivxlcIVXLC]+$", first) else None


def read_count(text: str) -> int | None:
    """Return the whole number in a cell, which may be written "1,204", "12.0" or "1.2E3", or None."""
    text = re.sub(r"[.,]0{1,2}$", "", text.strip())
    if re.fullmatch(r"\d(?:[.,]\d+)?[Ee]\+?0?[0-7]", text):
        return round(float(text.replace(",", ".")))
    is_count = re.fullmatch(r"\d{1,8}|\d{1,3}(?:[,.' \xa0\u202f]\d{3}){1,2}", text)
    return int(re.sub(r"\D", "", text)) if is_count else None


def split_list(text: str) -> list[str]:
    """Split a list such as of keywords at its semicolons, bars or line breaks, or else at its commas."""
    separator = r"[;|\n]" if re.search(r"[;|\n]", text) else ","
    return [item for item in map(str.strip, re.split(separator, text)) if item]


@lru_cache(maxsize=2**10)
def _document_kind(name: str) -> str | None:
    """Return the common name of a document's type, such as "article" for "JOUR" or "Journal Article"."""
    name = clean_text(name).lower()
    return next((kind for kind, pattern in _KINDS.items() if re.search(pattern, name)), name) or None


def _digest(title: str, authors: list[str], date: DateRange) -> str:
    """Return an id such as "okoro2019-3fa2b1c8", which is the same however the entry is spelled."""
    name = f"{surname(authors[0]) if authors else ''}{date.year or ''}"
    return f"{name or 'entry'}-{hashlib.sha256(normalize_text(title).encode()).hexdigest()[:8]}"
