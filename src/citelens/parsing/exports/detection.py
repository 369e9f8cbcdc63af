"""Recognise an export from a bibliographic database or a reference manager by its content.

An export, such as a BibTeX or RIS file, lists many papers. The file reader checks for one first, since it
would otherwise read the list as the plain text of a single paper.
"""

import re
from enum import StrEnum
from pathlib import Path

from citelens.io.delimited import HEADER_LINES, split_header
from citelens.io.files import open_bytes
from citelens.parsing.exports.columns import column_names, lists_papers
from citelens.parsing.limits import UnreadableError

HEAD_BYTES = 2**16  # Only this much of a file is examined.
EARLY_CHARS = 3000  # An export's first record begins within this many characters.
MIN_RECORDS = 3  # This many records are a sign of an export.


class Format(StrEnum):
    """The formats of exports, each with the words by which a message names it."""

    BIBTEX = "a BibTeX library"
    CSL_JSON = "a CSL JSON library"
    ENDNOTE_TAGGED = "an EndNote export"
    ENDNOTE_XML = "an EndNote XML export"
    JATS_SET = "a set of JATS articles"
    JSON_TABLE = "a JSON list of papers"
    MEDLINE = "a MEDLINE (PubMed) export"
    OPENALEX_JSON = "an OpenAlex export"
    PUBMED_TEXT = "a PubMed export"
    PUBMED_XML = "a PubMed XML export"
    REFWORKS = "a RefWorks export"
    RIS = "a RIS export"
    SCOPUS_TEXT = "a Scopus export"
    TABLE = "a table of papers"
    WEB_OF_SCIENCE = "a Web of Science export"
    WORKBOOK = "a workbook"
    XML_TABLE = "an XML list of papers"
    ZOTERO = "a Zotero library or another SQLite database"
    # These are recognised only so that they can be refused with advice.
    COCHRANE_TEXT = "a Cochrane Library export in plain text"
    ENDNOTE_TEXT = "an EndNote export in the style 'Show All Fields'"
    OVID_TEXT = "an Ovid or Embase export in plain text"
    PUBMED_SUMMARY = "a PubMed export in the format 'Summary'"
    ZOTERO_RDF = "a Zotero RDF export"


class ExportFoundError(UnreadableError):
    """Raised when a file that was to be read as one paper is an export, which `read_export` reads."""

    def __init__(self, kind: Format) -> None:
        """Name the format in the message."""
        super().__init__(f"not a paper but {kind}, which lists papers")


# These formats are recognised by how the file begins.
_JSON_START = r'\s*(?:\[\s*)?\{\s*"'
# This matches the start of a list of objects, which may be the "items" or the "data" of a page.
_JSON_LIST = r'\s*(?=\[\s*\{\s*"|\{\s*"(?:config|total|offset|items|data)"[\s\S]*?\[\s*\{)'
_XML_START = r"\s*(?:<[?!][^>]*>\s*)*"
_BEGINNINGS = {
    Format.ZOTERO: r"SQLite format 3",
    # EndNote's titles are within <titles>.
    Format.XML_TABLE: rf"{_XML_START}<records>\s*<record>(?![\s\S]*<titles>)(?=[\s\S]*<title>)",
    Format.ENDNOTE_XML: rf"{_XML_START}(?:<xml[^>]*>\s*)?<records>",
    Format.JATS_SET: rf"{_XML_START}<pmc-articleset",
    Format.PUBMED_XML: rf"{_XML_START}<Pubmed(?:Book)?Article",
    Format.ZOTERO_RDF: rf"{_XML_START}<rdf:RDF[^>]*zotero\.org",
    # A paper record may have an id from OpenAlex, but it has authors or sections where a work has neither.
    Format.OPENALEX_JSON: rf'(?={_JSON_START})(?![\s\S]*"(?:sections|authors)" ?: ?\[)(?=[\s\S]*'
    r'(?:"(?:abstract_inverted_index|authorships)" ?:'
    r'|openalex\.org/W[\s\S]*"(?:display_name|publication_\w+)"))',
    # CSL has "author" where other programs have "authors" or "creators".
    Format.JSON_TABLE: _JSON_LIST
    + r'(?![\s\S]*"(?:sections" ?: ?\[|date-parts|container-title|family"|issued"))'
    r'(?=[\s\S]*"[Tt]itle" ?:)(?=[\s\S]*"(?:[Aa]uthors|creators|[Yy]ear)" ?:)',
    Format.CSL_JSON: rf'(?={_JSON_START})(?![\s\S]*"sections" ?: ?\[)(?=[\s\S]*"(?:date-parts|'
    r'container-title|citation-key|family)" ?:|\s*\[(?=[\s\S]*"title" ?:)[\s\S]*"(?:issued|DOI)" ?:)',
}
# These are recognised by a line that their header or each of their records has.
_LINES = {
    # "FN Clarivate" above "VR 1.0", or "PT J" above "AU Okoro, A"
    Format.WEB_OF_SCIENCE: r"^FN .*\n+VR \d|^PT [A-Z] *\n+[A-Z][A-Z\d] ",
    Format.MEDLINE: r"(?i)^PMID- ?\d|^OWN - [A-Z]+ *\n[A-Z ]{4}- ",  # "PMID- 123"
    Format.RIS: r"(?i)^TY[ \t]{1,3}- *[A-Z]|^ER  - *$",  # "TY  - JOUR" or "ER  -"
    # "@article{okoro2010, title =" or "@string{trees ="
    Format.BIBTEX: r"(?i)^[ \t]{0,8}@(?:[a-z]+ *[{(]\s*[^,\n]{0,200}\s*,|string *[{(])"
    r"\s{0,80}[\w-]+\s{0,40}=",
    Format.SCOPUS_TEXT: r"^EXPORT DATE: ?\w|^SOURCE: Scopus",
    Format.ENDNOTE_TAGGED: r"^%0 [A-Z]|^%T .*\n%[ABDJ] ",  # "%0 Journal Article", or "%T" above "%A"
    Format.REFWORKS: r"^RT [A-Z].*\n[A-Z][A-Z\d] ",  # "RT Journal Article" above "A1 Okoro, A."
    # "DOI: 10.1000/x" above "PMID: 123", or "Author information:" above "(1)"
    Format.PUBMED_TEXT: r"^DOI: .*\n(?:PMCID: .*\n)?PMID: \d|^Author information: *\n\(1",
    Format.PUBMED_SUMMARY: r"^\d+: (?:.+\n){0,8}.*\bPMID:\s\d",
    Format.ENDNOTE_TEXT: r"^Reference Type: +[A-Z]",
    # "<1>" above "UI  - 123" or "Accession Number"; or "RECORD 1" above "TITLE"
    Format.OVID_TEXT: r"^<\d+> *\n(?:[A-Z]{2} +- |[A-Z][\w ]{3,30}\n)|^RECORD \d+ *\n+TITLE",
    Format.COCHRANE_TEXT: r"^Record #\d+ of \d+",  # "Record #1 of 20"
}
_COMMENT = re.compile(r"(?m)^%.*")  # A .bib may begin with a long comment.
# This matches a heading on a line by itself, such as "1. Introduction".
_INTRODUCTION = re.compile(r"(?im)^[\dI. ]{0,4}introduction *$")
# This matches the header of a zip archive's member, up to the first one that tells an Office file's kind.
_ZIP_MEMBER = re.compile(rb"(?s)PK\x03\x04.{26}(?!\[Content_Types|_rels|docProps|customXml|docMeta)(.{54})")
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # Microsoft's container, which .xls shares with .doc
_XLS_SIGNS = (b"\x09\x08\x10\x00\x00\x06\x05\x00", "Workbook".encode("utf-16-le"))


def read_head(path: Path) -> bytes:
    """Return as much of the file's beginning as `export_format` examines."""
    with open_bytes(path) as file:
        return file.read(HEAD_BYTES)


def export_format(content: bytes) -> Format | None:
    """Return the format of the export that begins with these bytes, or None if it is no export."""
    if _is_workbook(content):
        return Format.WORKBOOK
    if content.startswith((b"PK\x03\x04", _COMPOUND_FILE)):
        return None
    # The signs are all in ASCII, which reads the same in UTF-8 and, without its zero bytes, in UTF-16.
    text = content[:HEAD_BYTES].replace(b"\0", b"").decode("ascii", "ignore")
    head = "\n".join(text.splitlines())
    by_beginning = (kind for kind, pattern in _BEGINNINGS.items() if re.match(pattern, head))
    if re.match(_JSON_START, head):
        return next(by_beginning, None)
    return next(by_beginning, None) or _tagged_format(head) or _table_format(head)


def _tagged_format(head: str) -> Format | None:
    """Return the format whose tagged records the text holds, or None.

    Two of three signs must agree, since a paper may print a record, such as its BibTeX entry.
    """
    for kind, pattern in _LINES.items():
        starts = [record.start() for record in re.finditer(pattern, head, re.MULTILINE)]
        if not starts:
            continue
        begins_early = len(_COMMENT.sub("", head[: starts[0]]).strip()) < EARLY_CHARS
        has_many_records = len(starts) >= MIN_RECORDS
        lacks_introduction = not _INTRODUCTION.search(head)
        if sum((begins_early, has_many_records, lacks_introduction)) >= 2:
            return kind
    return None


def _table_format(head: str) -> Format | None:
    """Return the format of a table if one of the first lines is the header of a table of papers."""
    for line in head.split("\n")[:HEADER_LINES]:
        if _INTRODUCTION.match(line):
            break
        if lists_papers(column_names(split_header(line)[1])):
            return Format.TABLE
    return None


def _is_workbook(content: bytes) -> bool:
    """Return whether the bytes begin an .xlsx, .xls or .ods file."""
    if content.startswith(_COMPOUND_FILE):
        return any(sign in content for sign in _XLS_SIGNS)
    member = _ZIP_MEMBER.search(content) if content.startswith(b"PK") else None
    return member is not None and (member[1].startswith(b"xl/") or b"opendocument.spreadsheet" in member[1])
