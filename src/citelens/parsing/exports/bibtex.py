"""Read BibTeX and BibLaTeX, with the counts and references that Scopus and Web of Science add to it."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from citelens.parsing.exports.fields import labelled, paper_fields, read_count, split_list
from citelens.parsing.exports.notes import note_fields, note_links
from citelens.parsing.exports.references import scopus_references
from citelens.parsing.exports.source import Entry, ExportFile, Fields, damaged
from citelens.parsing.exports.web_of_science import wos_fields
from citelens.parsing.limits import UnreadableError
from citelens.text.dates import entry_date
from citelens.text.latex import plain_text, verbatim
from citelens.text.names import SUFFIX

logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # Damaged entries are reported with their place.

# This matches the end of a field's line where the comma before the next field was forgotten.
_MISSING_COMMA = re.compile(r"\}(?=[ \t]*\n\s*[\w-]+\s*=\s*\{)")
# This matches a comment line, but not a wrapped abstract's line that begins with "% of".
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*%+[ \t]*(?:@\w+\s*[{(].*|[\w-]+\s*=.*)$")
# This matches what gives a value its structure: braces, quotes and the "#" that joins its parts.
_DELIMITER = re.compile(r'(?<!\\)[{}"#]')
# Web of Science's fields, without hyphens or spaces, are read by the tags of its other formats.
_WOS_TAGS = {
    **{"title": "TI", "abstract": "AB", "journal": "SO", "booktitle": "SE", "volume": "VL", "pages": "BP"},
    **{"articlenumber": "AR", "year": "PY", "month": "PD", "earlyaccessdate": "EA", "type": "DT", "da": "DA"},
    **{"keywords": "DE", "keywordsplus": "ID", "timescited": "TC", "numberofcitedreferences": "NR"},
    **{"uniqueid": "UT", "pubmedid": "PM"},
}
# An entry does not take these fields from the entry that it names in `crossref`.
_NOT_INHERITED = {"title", "subtitle", "doi", "eprint", "url", "abstract", "file", "pages", "note", "pmid"}


class _RawEntry(NamedTuple):
    """An entry's type, its citation key and its values, which are still LaTeX."""

    kind: str
    key: str
    values: dict[str, str]  # The names are in lower case, with only their letters and digits.


def read_bibtex(file: ExportFile) -> Iterator[Entry]:
    """Yield the entries of a .bib file."""
    for line, entry in _parse(file.text().read()):
        if entry is None:
            yield damaged("damaged entry: a brace, quote or comma is missing", f"line {line}")
        else:
            yield Entry(partial(_entry_fields, entry, file), f"line {line}")


def bibtex_entries(text: str) -> dict[str, Fields]:
    """Return each citation key's record fields. Entries that are damaged or have no title are left out."""
    entries: dict[str, Fields] = {}
    for _, entry in _parse(text):
        if entry is not None and entry.key not in entries:
            with suppress(UnreadableError):
                entries[entry.key] = _entry_fields(entry, None)
    return entries


def _parse(text: str) -> list[tuple[int, _RawEntry | None]]:
    """Return each entry with its line number, with @string and crossref resolved. A damaged one is None."""
    from bibtexparser import model
    from bibtexparser.splitter import Splitter

    strings: dict[str, str] = {}
    entries: list[tuple[int, _RawEntry | None]] = []
    for found in Splitter(_MISSING_COMMA.sub("},", _COMMENT_LINE.sub("", text))).split().blocks:
        # A repeated key or field is no damage: Scopus writes both.
        block = found
        while getattr(block, "ignore_error_block", None) is not None:
            block = block.ignore_error_block
        if isinstance(block, model.String):
            strings[block.key.lower()] = _evaluate(block.value, strings)
        elif isinstance(block, model.Entry) and block.entry_type.lower() != "set":
            values = {
                re.sub(r"[\W_]", "", field.key.rpartition("\n")[2].lower()): _evaluate(field.value, strings)
                for field in reversed(block.fields)
            }
            entries.append((block.start_line + 1, _RawEntry(block.entry_type.lower(), block.key, values)))
        elif isinstance(block, model.ParsingFailedBlock):
            entries.append((block.start_line + 1, None))

    by_key = {entry.key.lower(): entry for _, entry in entries if entry}
    for _, entry in entries:
        if entry:
            _inherit(entry.values, by_key)
    return [(line, entry) for line, entry in entries if not entry or entry.kind != "xdata"]


def _evaluate(value: str, strings: Mapping[str, str]) -> str:
    """Return a value without its outer braces or quotes, and with the @string names in it replaced."""
    cuts = [-1]
    if "#" in value:
        depth, quoted = 0, False
        for mark in _DELIMITER.finditer(value):
            if mark[0] in "{}":
                depth += 1 if mark[0] == "{" else -1
            elif mark[0] == '"' and not depth:
                quoted = not quoted
            elif not depth and not quoted:
                cuts.append(mark.start())
    parts = (value[start + 1 : end].strip() for start, end in zip(cuts, [*cuts[1:], None], strict=True))
    return "".join(
        part[1:-1] if part.startswith(("{", '"')) else strings.get(part.lower(), part) for part in parts
    )


def _inherit(values: dict[str, str], by_key: Mapping[str, _RawEntry]) -> None:
    """Fill in the values that the entry leaves to the entries in its `crossref` and `xdata` fields."""
    for key in f"{values.get('crossref', '')},{values.get('xdata', '')}".split(","):
        if key and (parent := by_key.get(key.strip().lower())):
            inherited = {name: value for name, value in parent.values.items() if name not in _NOT_INHERITED}
            inherited.setdefault("booktitle", parent.values.get("title", ""))
            values |= inherited | values


def _entry_fields(entry: _RawEntry, file: ExportFile | None) -> Fields:
    """Return the record's fields. Attachments are looked for only if the entry comes from a `file`."""
    values = entry.values

    def raw(*names: str) -> str:
        return next((values[name] for name in names if values.get(name)), "")

    def text(*names: str) -> str:
        return plain_text(raw(*names))

    authors = _names(raw("author", "editor"))
    if "uniqueid" in values or "citedreferences" in values:
        row = {tag: text(name) for name, tag in _WOS_TAGS.items()}
        references = re.sub(r"\.?[ \t]*\n\s*", "; ", text("citedreferences")).rstrip(".")
        return wos_fields(row | {"AF": "; ".join(authors), "DI": verbatim(raw("doi")), "CR": references})

    notes = [text(name) for name in ("note", "annote", "annotation", "extra")]
    counts = note_fields(notes)
    if re.search(r"\(\d{4}\)", raw("references")):
        counts["references"] = scopus_references(text("references"))
    if (times_cited := read_count(text("timescited"))) is not None:
        counts["cited_by"] = times_cited
    archive = text("eprinttype", "archiveprefix").lower() or "arxiv"
    links = [
        labelled("pmid" if archive == "pubmed" else archive, verbatim(raw("eprint"))),
        labelled("arxiv", text("arxivid", "arxiv")),
        labelled("pmid", text("pmid", "pubmedid")),
        *(verbatim(raw(name)) for name in ("url", "howpublished", "volume")),
        *note_links(notes),
    ]
    return paper_fields(
        title=": ".join(filter(None, [text("title"), text("subtitle")])),
        authors=authors,
        date=entry_date(text("date") or text("month"), "" if raw("date") else text("year")),
        abstract=text("abstract"),
        doi=verbatim(raw("doi")),
        links=links,
        key=entry.key,
        venue=text("journal", "journaltitle", "booktitle", "eventtitle", "shortjournal"),
        volume=text("volume"),
        pages=text("pages", "artnumber", "articleno", "eid"),
        kind=text("documenttype") or (text("type") if text("source") == "Scopus" else "") or entry.kind,
        keywords=[*split_list(text("authorkeywords")), *split_list(" ".join(text("keywords").split()))],
        collections=split_list(text("groups", "mendeleygroups")),
        attachments=file.attachments(_attached_paths(raw("file", "pdf", "localurl"))) if file else [],
        **counts,
    )


def _names(value: str) -> list[str]:
    """Split a list of names at each "and" that is not within braces."""
    from bibtexparser.middlewares.names import split_multiple_persons_names

    if value.startswith("{") and value.find("}") == len(value) - 1 and value.count(",") > 1:
        value = value[1:-1]  # The whole list is within a second pair of braces.
    names = []
    for name in map(plain_text, split_multiple_persons_names(value)):
        parts = [part.strip() for part in name.split(",")]
        if "family=" in name:  # BibLaTeX's "family=Lind, given=Bo, prefix=van"
            named = dict(part.split("=", 1) for part in parts if "=" in part)
            parts = [f"{named.get('prefix', '')} {named['family']}", named.get("given", "")]
        elif len(parts) == 3 and SUFFIX.fullmatch(parts[1]):  # "Lind, Jr., Bo"
            parts = [parts[0], parts[2], parts[1]]
        if name.strip() != "others":
            names.append(", ".join(filter(None, parts)))
    return names


def _attached_paths(value: str) -> Iterator[str]:
    """Yield the paths in a `file` field, each of which may be written "description:path:type"."""
    for item in filter(None, re.split(r"(?<!\\);", " ".join(value.split()))):
        parts = re.split(r"(?<!\\):(?![\\/]{1,2}\w.*:)", item) if item.count(":") > 2 else item.split(":")
        path = parts[1] if len(parts) > 2 else item
        yield re.sub(r"\\([:;\\_%&#$])", r"\1", path)
        yield plain_text(path)  # Mendeley writes a path as LaTeX, without its first slash.
        yield f"/{plain_text(path)}"
