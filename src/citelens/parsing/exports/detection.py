"""Recognise an export from a bibliographic database or a reference manager by its content.

An export, such as a BibTeX or RIS file, lists many papers. The file reader checks for one first, since it
would otherwise read the list as the plain text of a single paper.
"""

import re
from enum import StrEnum
from pathlib import Path

from citelens.io.files import open_bytes
from citelens.parsing.limits import UnreadableError

HEAD_BYTES = 2**16  # Only this much of a file is examined.
EARLY_CHARS = 3000  # An export's first record begins within this many characters.
MIN_RECORDS = 3  # This many records are a sign of an export.


class Format(StrEnum):
    """The formats of exports, each with the words by which a message names it."""

    WEB_OF_SCIENCE = "a Web of Science export"
    MEDLINE = "a MEDLINE (PubMed) export"
    RIS = "a RIS export"
    BIBTEX = "a BibTeX library"
    SCOPUS_TEXT = "a Scopus export"
    ENDNOTE_TAGGED = "an EndNote export"
    PUBMED_TEXT = "a PubMed export"
    TABLE = "a table of papers"


class ExportFoundError(UnreadableError):
    """Raised when a file that was to be read as one paper is an export, which `read_export` reads."""

    def __init__(self, kind: Format) -> None:
        """Name the format in the message."""
        super().__init__(f"not a paper but {kind}, which lists papers")


# Each kind of export is recognised by a line that its header or each of its records has.
_LINES = {
    # "FN Clarivate" above "VR 1.0"; "PT J" above "AU Okoro, A"; or "PT", "AU", ... between tabs
    Format.WEB_OF_SCIENCE: r"^FN .*\nVR \d|^PT [A-Z] *\n[A-Z][A-Z\d] |^PT\t[A-Z]{2}\t",
    Format.MEDLINE: r"^PMID- ?\d",  # "PMID- 123"
    Format.RIS: r"^TY {1,2}- ?[A-Za-z]",  # "TY  - JOUR"
    # "@article{okoro2010, title ="
    Format.BIBTEX: r"^ {0,8}@[A-Za-z]+ ?[{(][^,\n]{0,200},\s{0,80}[\w-]+ {0,40}=",
    Format.SCOPUS_TEXT: r"^EXPORT DATE: ?\d|^SOURCE: Scopus",
    Format.ENDNOTE_TAGGED: r"^%0 [A-Z]|^Reference Type: +[A-Z]|^<\?xml[^>]{0,80}>\s*<xml>\s*<records>",
    Format.PUBMED_TEXT: r"^DOI: .*\n(?:PMCID: .*\n)?PMID: \d|^Author information: *\n\(1|<PubmedArticle>",
}
# This matches a heading on a line by itself, such as "1. Introduction".
_INTRODUCTION = re.compile(r"(?im)^[\dI. ]{0,4}introduction *$")
# These match the names of a table's columns: "Article Title" or "TI", and "Author(s)" or "Publication Year".
_TITLE_COLUMN = re.compile(r"(?i)(?:(?:article|document|item) )?title|ti|display_name")
_OTHER_COLUMN = re.compile(r"(?i)author(?:s|\(s\))?|au|doi|(?:publi(?:cation|shed)[ _])?year|abstract")


def read_head(path: Path) -> bytes:
    """Return as much of the file's beginning as `export_format` examines."""
    with open_bytes(path) as file:
        return file.read(HEAD_BYTES)


def export_format(content: bytes) -> Format | None:
    """Return the format of the export that begins with these bytes, or None if it is no export."""
    # The signs are all in ASCII, which reads the same in UTF-8 and, without its zero bytes, in UTF-16.
    text = content[:HEAD_BYTES].replace(b"\0", b"").decode("ascii", "ignore")
    head = "\n".join(text.splitlines())
    return _tagged_format(head) or _table_format(head)


def _tagged_format(head: str) -> Format | None:
    """Return the format whose tagged records the text holds, or None.

    Two of three signs must agree, since a paper may print a record, such as its BibTeX entry.
    """
    for kind, pattern in _LINES.items():
        starts = [record.start() for record in re.finditer(pattern, head, re.MULTILINE)]
        if not starts:
            continue
        begins_early = starts[0] < EARLY_CHARS
        has_many_records = len(starts) >= MIN_RECORDS
        lacks_introduction = not _INTRODUCTION.search(head)
        if sum((begins_early, has_many_records, lacks_introduction)) >= 2:
            return kind
    return None


def _table_format(head: str) -> Format | None:
    """Return the format of a table if one of the first lines is the header of a table of papers."""
    for line in head.split("\n")[:5]:
        cells = [cell.strip(' "') for cell in re.split("[,;\t]", line)]
        if any(map(_TITLE_COLUMN.fullmatch, cells)) and any(map(_OTHER_COLUMN.fullmatch, cells)):
            return Format.TABLE
    return None
