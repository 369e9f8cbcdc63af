"""Recognise an export from a bibliographic database or a reference manager, which lists many papers."""

import re

from citelens.parsing.limits import UnreadableError

HEAD_BYTES = 2**16  # that are looked at
EARLY_CHARS = 3000  # within which an export's first record begins
SEVERAL = 3  # records

# By a line that each record or the header has.
_EXPORTS = {
    kind: re.compile(pattern, re.MULTILINE)
    for kind, pattern in {
        "a Web of Science export": r"^FN .*\nVR \d|^PT [A-Z] *\n[A-Z][A-Z\d] |^PT\t[A-Z]{2}\t",
        "a MEDLINE (PubMed) export": r"^PMID- ?\d",
        "a RIS export": r"^TY {1,2}- ?[A-Za-z]",
        "a BibTeX library": r"^ {0,8}@[A-Za-z]+ ?[{(][^,\n]{0,200},\s{0,80}[\w-]+ {0,40}=",
        "a Scopus export": r"^EXPORT DATE: ?\d|^SOURCE: Scopus",
        "an EndNote export": r"^%0 [A-Z]|^Reference Type: +[A-Z]|^<\?xml[^>]{0,80}>\s*<xml>\s*<records>",
        "a RefWorks export": r"^RT [A-Z].*\n[A-Z][A-Z\d] ",
        "a PubMed export": r"^DOI: .*\n(?:PMCID: .*\n)?PMID: \d|^Author information: *\n\(1|<PubmedArticle>",
        "an Ovid or Embase export": r"^<\d+> *\n(?:[A-Z]{2} +- |[A-Z][\w ]{3,30}\n)|^RECORD \d+ *\n+TITLE",
        "a Cochrane Library export": r"^Record #\d+ of \d+",
        "an SQLite database, such as a Zotero library": r"\ASQLite format 3\x00",
        "a CSL JSON library": r'\A\s*\[\s*\{(?=[\s\S]*"(?:issued|container-title)" ?:)',
    }.items()
}
_INTRODUCTION = re.compile(r"(?im)^[\dI. ]{0,4}introduction *$")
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
    """Two of three signs must agree, since a paper may print a record, such as its BibTeX entry."""
    for kind, pattern in _EXPORTS.items():
        if starts := [record.start() for record in pattern.finditer(head)]:
            signs = (starts[0] < EARLY_CHARS, len(starts) >= SEVERAL, not _INTRODUCTION.search(head))
            if sum(signs) >= 2:
                return kind
    return None


def _table_export(head: str) -> str | None:
    for line in head.split("\n")[:5]:
        cells = [cell.strip(' "') for cell in re.split("[,;\t]", line)]
        if any(map(_TITLE_COLUMN.fullmatch, cells)) and any(map(_OTHER_COLUMN.fullmatch, cells)):
            return "a table of papers, such as a database export"
    return None
