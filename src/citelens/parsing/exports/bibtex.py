"""Read BibTeX and BibLaTeX, with the counts and references that Scopus and Web of Science add to it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from citelens.parsing.exports.bibtex_syntax import RawEntry, parse_bibtex
from citelens.parsing.exports.fields import labelled, paper_fields, read_count, split_list
from citelens.parsing.exports.notes import note_fields, note_links
from citelens.parsing.exports.references import scopus_references
from citelens.parsing.exports.source import Entry, ExportFile, Fields, damaged
from citelens.parsing.exports.web_of_science import wos_fields
from citelens.parsing.limits import UnreadableError
from citelens.text.authors import is_name_list, split_authors
from citelens.text.dates import entry_date
from citelens.text.latex import plain_text, verbatim
from citelens.text.names import SUFFIX, is_institution

# Web of Science's fields, without hyphens or spaces, are read by the tags of its other formats.
_WOS_TAGS = {
    **{"title": "TI", "abstract": "AB", "journal": "SO", "booktitle": "SE", "volume": "VL", "pages": "BP"},
    **{"articlenumber": "AR", "year": "PY", "month": "PD", "earlyaccessdate": "EA", "type": "DT", "da": "DA"},
    **{"keywords": "DE", "keywordsplus": "ID", "timescited": "TC", "numberofcitedreferences": "NR"},
    **{"uniqueid": "UT", "pubmedid": "PM"},
}


def read_bibtex(file: ExportFile) -> Iterator[Entry]:
    """Yield the entries of a .bib file."""
    for line, entry in parse_bibtex(file.text().read()):
        if entry is None:
            yield damaged("damaged entry: a brace, quote or comma is missing", f"line {line}")
        else:
            yield Entry(partial(_entry_fields, entry, file), f"line {line}")


def bibtex_entries(text: str) -> dict[str, Fields]:
    """Return each citation key's record fields. Entries that are damaged or have no title are left out."""
    entries: dict[str, Fields] = {}
    for _, entry in parse_bibtex(text):
        if entry is not None and entry.key not in entries:
            with suppress(UnreadableError):
                entries[entry.key] = _entry_fields(entry, None)
    return entries


def _entry_fields(entry: RawEntry, file: ExportFile | None) -> Fields:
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
    if re.fullmatch(r"\{[^{}]*, [^{}]* and\s[^{}]*, [^{}]*\}", value) and not is_institution(value):
        value = value[1:-1]  # The whole list is within a second pair of braces.
    names = []
    for name in map(plain_text, _split_at_and(value)):
        parts = [part.strip() for part in name.split(",")]
        if "family=" in name:  # BibLaTeX's "family=Lind, given=Bo, prefix=van"
            named = dict(part.split("=", 1) for part in parts if "=" in part)
            parts = [f"{named.get('prefix', '')} {named['family']}", named.get("given", "")]
        elif len(parts) == 3 and (SUFFIX.fullmatch(parts[1]) or parts[1] in ("I", "V")):  # "Lind, Jr., Bo"
            parts = [parts[0], parts[2], parts[1]]
        if name.strip() != "others":
            names.append(", ".join(filter(None, parts)))
    return split_authors(names[0]) if len(names) == 1 and is_name_list(names[0]) else names


def _split_at_and(value: str) -> list[str]:
    names: list[str] = []
    for piece in re.split(r"\s+(?:and|AND)\s+", value):
        if names and names[-1].count("{") > names[-1].count("}"):
            names[-1] += f" and {piece}"
        else:
            names.append(piece)
    return names


def _attached_paths(value: str) -> Iterator[str]:
    """Yield the paths in a `file` field, each of which may be written "description:path:type"."""
    for item in filter(None, re.split(r"(?<!\\);", " ".join(value.split()))):
        parts = re.split(r"(?<!\\):(?![\\/]{1,2}\w.*:)", item) if item.count(":") > 2 else item.split(":")
        path = parts[1] if len(parts) > 2 else item
        yield re.sub(r"\\([:;\\_%&#$])", r"\1", path)
        yield plain_text(path)  # Mendeley writes a path as LaTeX, without its first slash.
        yield "/" + plain_text(path).lstrip("/")
