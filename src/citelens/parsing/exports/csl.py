"""Read CSL JSON, as Zotero and pandoc write it. Crossref's records have nearly the same form."""

from collections.abc import Iterator
from typing import Any

from citelens.parsing.exports.fields import find_doi, labelled, paper_fields, split_list
from citelens.parsing.exports.json_entries import Item, json_entries, text_in
from citelens.parsing.exports.notes import note_fields, note_links
from citelens.parsing.exports.references import reference_fields
from citelens.parsing.exports.source import Entry, ExportFile, Fields
from citelens.text.dates import earlier_date, entry_date
from citelens.text.months import DateRange


def read_csl(file: ExportFile) -> Iterator[Entry]:
    """Yield the entries of a CSL JSON file."""
    return json_entries(file, csl_fields)


def csl_fields(item: Item) -> Fields:
    """Return the record's fields for one item."""
    item = {key.lower(): value for key, value in item.items()}
    notes = [text_in(item, "note")]
    counts = note_fields(notes)
    if "is-referenced-by-count" in item:
        counts["cited_by"] = item["is-referenced-by-count"]
        counts["references"] = [_crossref_reference(entry) for entry in item.get("reference") or []]
    key = text_in(item, "citation-key") or text_in(item, "id")
    return paper_fields(
        title=text_in(item, "title"),
        authors=map(_name, item.get("author") or item.get("editor") or []),
        date=earlier_date(_date(item.get("issued")), _date(item.get("published-online"))),
        abstract=text_in(item, "abstract"),
        doi=text_in(item, "doi"),
        links=[
            *(text_in(item, name) for name in ("url", "number")),
            labelled("pmid", text_in(item, "pmid")),
            *note_links(notes),
        ],
        key="" if key.isdigit() or "/" in key else key,  # Zotero's own ids are row numbers or URLs.
        venue=text_in(item, "container-title") or text_in(item, "event-title"),
        volume=text_in(item, "volume"),
        pages=text_in(item, "page") or text_in(item, "article-number"),
        kind=text_in(item, "type"),
        keywords=split_list(text_in(item, "keyword")),
        **counts,
    )


def _name(author: Any) -> str:
    """Return a name as "van Lind, Bo, Jr.", as the other readers do."""
    if isinstance(author, str):
        return author
    family = " ".join(
        text_in(author, part) for part in ("dropping-particle", "non-dropping-particle", "family")
    )
    parts = [family.strip(), text_in(author, "given"), text_in(author, "suffix")]
    return ", ".join(filter(None, parts)) or text_in(author, "literal") or text_in(author, "name")


def _date(date: Any) -> DateRange:
    """Read a date in parts or as text. Of a range, the start counts. A month above 12 is a season."""
    if not isinstance(date, dict):
        return entry_date(str(date or ""))
    parts: list[Any] = (date.get("date-parts") or [[]])[0]
    year, month, *_ = [*parts, "", ""]
    return entry_date(str(month or "") or text_in(date, "raw") or text_in(date, "literal"), str(year))


def _crossref_reference(entry: Item) -> Fields:
    return reference_fields(
        title=text_in(entry, "article-title"),
        authors=[text_in(entry, "author")] if "author" in entry else [],
        year=entry_date(text_in(entry, "year")).year,
        doi=find_doi(text_in(entry, "DOI")),
        venue=text_in(entry, "journal-title") or None,
        volume=text_in(entry, "volume") or None,
        page=text_in(entry, "first-page") or None,
        text=text_in(entry, "unstructured") or None,
    )
