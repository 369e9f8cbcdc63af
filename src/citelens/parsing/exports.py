"""Recognise an export from a bibliographic database or a reference manager, so that it can be refused.

An export, such as a BibTeX or RIS file, lists many papers. The file reader checks for one first, since it
would otherwise read the list as the plain text of a single paper.
"""

import re

from citelens.parsing.limits import UnreadableError

HEAD_BYTES = 2**16  # Only this much of a file is examined.
EARLY_CHARS = 3000  # An export's first record begins within this many characters.
MIN_RECORDS = 3  # This many records are a sign of an export.

# Each kind of export is recognised by a line that its header or each of its records has.
_EXPORT_PATTERNS = {
    # "FN Clarivate" above "VR 1.0"; "PT J" above "AU Okoro, A"; or "PT", "AU", ... between tabs
    "a Web of Science export": r"^FN .*\nVR \d|^PT [A-Z] *\n[A-Z][A-Z\d] |^PT\t[A-Z]{2}\t",
    "a MEDLINE (PubMed) export": r"^PMID- ?\d",  # "PMID- 123"
    "a RIS export": r"^TY {1,2}- ?[A-Za-z]",  # "TY  - JOUR"
    # "@article{okoro2010, title ="
    "a BibTeX library": r"^ {0,8}@[A-Za-z]+ ?[{(][^,\n]{0,200},\s{0,80}[\w-]+ {0,40}=",
    "a Scopus export": r"^EXPORT DATE: ?\d|^SOURCE: Scopus",
    # "%0 Journal Article", "Reference Type: Book", or XML that opens with <xml><records>
    "an EndNote export": r"^%0 [A-Z]|^Reference Type: +[A-Z]|^<\?xml[^>]{0,80}>\s*<xml>\s*<records>",
    "a RefWorks export": r"^RT [A-Z].*\n[A-Z][A-Z\d] ",  # "RT Journal Article" above "A1 Okoro, A."
    # "DOI: 10.1000/x" above "PMID: 123"; "Author information:" above "(1)"; or PubMed's XML
    "a PubMed export": r"^DOI: .*\n(?:PMCID: .*\n)?PMID: \d|^Author information: *\n\(1|<PubmedArticle>",
    # "<1>" above "UI  - 123" or "Accession Number"; or "RECORD 1" above "TITLE"
    "an Ovid or Embase export": r"^<\d+> *\n(?:[A-Z]{2} +- |[A-Z][\w ]{3,30}\n)|^RECORD \d+ *\n+TITLE",
    "a Cochrane Library export": r"^Record #\d+ of \d+",  # "Record #1 of 20"
    "an SQLite database, such as a Zotero library": r"\ASQLite format 3\x00",
    # [{"title": "Trees", "issued": ...
    "a CSL JSON library": r'\A\s*\[\s*\{(?=[\s\S]*"(?:issued|container-title)" ?:)',
}
_EXPORTS = {kind: re.compile(pattern, re.MULTILINE) for kind, pattern in _EXPORT_PATTERNS.items()}
# This matches a heading on a line by itself, such as "1. Introduction".
_INTRODUCTION = re.compile(r"(?im)^[\dI. ]{0,4}introduction *$")
# These match the names of a table's columns: "Article Title" or "TI", and "Author(s)" or "Publication Year".
_TITLE_COLUMN = re.compile(r"(?i)(?:(?:article|document|item) )?title|ti|display_name")
_OTHER_COLUMN = re.compile(r"(?i)author(?:s|\(s\))?|au|doi|(?:publi(?:cation|shed)[ _])?year|abstract")


def refuse_export(content: bytes) -> None:
    """Raise an UnreadableError that names the kind of export, if the file is one."""
    head = "\n".join(content[:HEAD_BYTES].decode("utf-8-sig", "replace").splitlines())
    if kind := _tagged_export(head) or _table_export(head):
        raise UnreadableError(
            f"not a paper but {kind}, which citelens does not read; add the files of the papers that it lists"
        )


def _tagged_export(head: str) -> str | None:
    """Return the kind of export whose tagged records the text holds, or None.

    Two of three signs must agree, since a paper may print a record, such as its BibTeX entry.
    """
    for kind, pattern in _EXPORTS.items():
        starts = [record.start() for record in pattern.finditer(head)]
        if not starts:
            continue
        begins_early = starts[0] < EARLY_CHARS
        has_many_records = len(starts) >= MIN_RECORDS
        lacks_introduction = not _INTRODUCTION.search(head)
        if sum((begins_early, has_many_records, lacks_introduction)) >= 2:
            return kind
    return None


def _table_export(head: str) -> str | None:
    """Return a description if one of the first lines is the header of a table of papers, or else None."""
    for line in head.split("\n")[:5]:
        cells = [cell.strip(' "') for cell in re.split("[,;\t]", line)]
        if any(map(_TITLE_COLUMN.fullmatch, cells)) and any(map(_OTHER_COLUMN.fullmatch, cells)):
            return "a table of papers, such as a database export"
    return None
