"""Write papers as BibTeX entries, with the entry type and the venue that their records give.

Text from papers is untrusted, so every field is escaped.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from citelens.io import escapes
from citelens.text.names import given_and_family, is_initials, is_institution, normalize_text, surname

FROM_REFERENCE_LISTS = "From other papers' reference lists, and may be incomplete"
# Each entry type has its own field for where the work appeared.
_VENUE_FIELDS = {
    "article": "journal",
    "inproceedings": "booktitle",
    "incollection": "booktitle",
    "book": "publisher",
    "phdthesis": "school",
    "techreport": "institution",
    "misc": "howpublished",
}
_TYPE_BY_KIND = {
    "conference paper": "inproceedings",
    "chapter": "incollection",
    "book": "book",
    "thesis": "phdthesis",
    "report": "techreport",
    "preprint": "misc",
    "web page": "misc",
}
_PROCEEDINGS = re.compile(r"(?i)\b(?:conf|conference|workshops?|symp|symposium|meeting)\b")
_PREPRINT_SERVER = re.compile(r"(?i)[a-z]rxiv|^corr$|preprint")


def bibtex_entries(papers: Iterable[Mapping[str, Any]]) -> list[str]:
    """Return an entry for each of an answer's records, each with a key of its own.

    A record may also have the columns `kind`, `venue`, `volume` and `page`. Without them it is a `@misc`.
    """
    entries: dict[str, str] = {}
    for paper in papers:
        key = _key(paper)
        if not key or key in entries:
            key += f"-{len(entries) + 1}"
        kind = entry_type(paper)
        fields = {
            "title": paper["title"] and f"{{{escapes.latex(paper['title'])}}}",
            "author": " and ".join(map(_name, paper["authors"])),
            _VENUE_FIELDS[kind]: escapes.latex(paper.get("venue") or ""),
            "volume": escapes.latex(paper.get("volume") or ""),
            "pages": escapes.latex(paper.get("page") or ""),
            "year": paper["year"],
            "eprint": paper["arxiv"] and quote(paper["arxiv"]),
            "archiveprefix": paper["arxiv"] and "arXiv",
            "doi": paper["doi"] and quote(paper["doi"], safe="/():;<>"),
            "url": paper["url"],
            "annote": paper.get("outside") and FROM_REFERENCE_LISTS,
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        entries[key] = f"@{kind}{{{key},\n{lines}}}\n"
    return list(entries.values())


def entry_type(paper: Mapping[str, Any]) -> str:
    """Return the type for the record's kind. A reference has no kind, so there its venue must tell."""
    kind, venue = paper.get("kind"), paper.get("venue")
    if kind in _TYPE_BY_KIND:
        return _TYPE_BY_KIND[kind]
    if not venue or _PREPRINT_SERVER.search(venue):
        return "misc"
    if not kind and _PROCEEDINGS.search(venue):
        return "inproceedings"
    # Web of Science puts a book's title where a journal's name would be, but gives it no volume.
    return "article" if kind or paper["title"] or paper.get("volume") else "misc"


def _key(paper: Mapping[str, Any]) -> str:
    """Join the first author's surname, the year and the title's first long word: "lin2017focal"."""
    author = surname(paper["authors"][0]) if paper["authors"] else ""
    title_words = map(normalize_text, paper["title"].split())
    first_long_word = next((word for word in title_words if len(word) > 3), "")
    return re.sub("[^a-z0-9]", "", f"{author}{paper['year'] or ''}{first_long_word}")


def _name(name: str) -> str:
    """Format a name so that BibTeX takes it for one author, and finds the family name."""
    if is_institution(name) or re.search(r"(?i)\band\b|,.*,", name):
        return f"{{{escapes.latex(name)}}}"
    given, family = given_and_family(name)
    # Trailing initials, as in "Okoro AB", would be taken for the family name.
    if "," not in name and given and name.endswith(given[-1]) and is_initials(given[-1]):
        initials = " ".join(f"{letter}." for letter in "".join(given) if letter.isalpha())
        name = f"{' '.join(family)}, {initials}"
    return escapes.latex(name)
