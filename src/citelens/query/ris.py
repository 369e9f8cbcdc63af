"""Write papers as RIS records, which Zotero, EndNote and Mendeley import."""

from collections.abc import Mapping
from typing import Any

from citelens.io.escapes import printable
from citelens.query.bibtex import FROM_REFERENCE_LISTS, entry_type
from citelens.text.names import given_and_family, is_institution

# Each BibTeX entry type has its RIS type, and the tag for where the work appeared.
_TYPES = {
    "article": ("JOUR", "T2"),
    "inproceedings": ("CPAPER", "T2"),
    "incollection": ("CHAP", "T2"),
    "book": ("BOOK", "PB"),
    "phdthesis": ("THES", "PB"),
    "techreport": ("RPRT", "PB"),
    "misc": ("GEN", "PB"),
}
_CAPITALISED_PARTICLES = ("De", "Del", "Den", "Der", "Van", "Von")


def ris_record(paper: Mapping[str, Any]) -> str:
    """Return one of an answer's records as RIS. Each value is on one line, so none can start a field."""
    ris_type, venue_tag = _TYPES[entry_type(paper)]
    fields = [
        ("TY", ris_type),
        ("TI", paper["title"]),
        *(("AU", _family_name_first(name)) for name in paper["authors"]),
        ("PY", paper["year"]),
        ("DA", paper["month"] and paper["month"].replace("-", "/")),
        (venue_tag, paper.get("venue") or (paper["arxiv"] and "arXiv")),
        ("VL", paper.get("volume")),
        ("SP", paper.get("page")),
        ("DO", paper["doi"]),
        ("UR", paper["url"]),
        ("N1", paper.get("outside") and FROM_REFERENCE_LISTS),
    ]
    return "".join(f"{tag}  - {printable(str(value))}\n" for tag, value in fields if value) + "ER  - \n"


def _family_name_first(name: str) -> str:
    """Return "van der Lind, Bo" for "Bo van der Lind". A body's name, or an inverted one, stays as it is."""
    if "," in name or is_institution(name):
        return name
    given, family = given_and_family(name)
    while len(given) > 1 and (given[-1].islower() or given[-1] in _CAPITALISED_PARTICLES):
        given, family = given[:-1], [given[-1], *family]
    return ", ".join(filter(None, map(" ".join, (family, given))))
