"""Read Scopus's "Plain text" export. Its other formats are read as tables, RIS and BibTeX.

An entry begins with lines for its authors, its title and its source. Labelled fields follow, such as
"ABSTRACT: ...".
"""

import re
from collections.abc import Iterator
from functools import partial

from citelens.parsing.exports.fields import labelled, paper_fields, split_list
from citelens.parsing.exports.references import scopus_references
from citelens.parsing.exports.source import Entry, ExportFile, Fields
from citelens.text.authors import split_authors
from citelens.text.dates import entry_date, entry_day

# This matches the start of an entry: an empty line, the lines of the authors and the title, and "(2019) ".
_START = re.compile(r"\n\n(?=(?:(?!AFFILIATIONS:|ABSTRACT:|REFERENCES:|DOI:|http).+\n){1,4}\(\d{4}\) )")
# This matches "(2019) J Trees, 12 (3), art. no. 5, pp. 1-10", which may end after any of its parts.
# A series may follow the volume, as in "12400 LNCS".
_SOURCE = re.compile(
    r"(?m)^\((?P<year>\d{4})\) (?P<venue>.*?)(?:, (?P<volume>\d[\w-]*)(?: [A-Z]{3,6})?(?: \([^()]*\))?)?"
    r"(?:, art\. no\. (?P<number>[^,]*?))?(?:, pp?\. (?P<pages>[^,]*?))?(?:, \d+ p)?[., ]*"
    r"(?:Cited (?P<cited_by>\d+) times?\.)? *$"
)
_LABEL = re.compile(r"(?m)^([A-Z][A-Z /]+\d*): ?")


def read_scopus_text(file: ExportFile) -> Iterator[Entry]:
    """Yield the entries of the file."""
    text = file.text().read()
    exported = re.search(r"EXPORT DATE: ?(.*)", text)
    counted_on = entry_day(exported[1]) if exported else None
    has_counts = bool(re.search(r"Cited \d+ times?\.", text))  # An uncited paper may have no such words.
    for entry in _START.split(f"\n\n{text[exported.end() :] if exported else text}")[1:]:
        yield Entry(partial(_entry_fields, entry.strip(), counted_on, has_counts))


def _entry_fields(text: str, counted_on: str | None, has_counts: bool) -> Fields:
    source = next(_SOURCE.finditer(text))
    *names, title = text[: source.start()].splitlines()
    full_names = [line.partition(": ")[2] for line in names if line.startswith("AUTHOR FULL NAMES")]
    _, *parts = _LABEL.split(text[source.end() :])
    values = dict(zip(parts[::2], parts[1::2], strict=True))
    return paper_fields(
        title=title,
        authors=split_authors(next(iter([*full_names, *names]), "")),
        date=entry_date("", source["year"]),
        abstract=values.get("ABSTRACT", ""),
        doi=values.get("DOI", ""),
        links=[*re.findall(r"https://www\.scopus\S+", text), labelled("pmid", values.get("PUBMED ID"))],
        venue=source["venue"],
        volume=source["volume"] or "",
        pages=source["pages"] or source["number"] or "",
        kind=values.get("DOCUMENT TYPE", ""),
        keywords=split_list(f"{values.get('AUTHOR KEYWORDS', '')};{values.get('INDEX KEYWORDS', '')}"),
        cited_by=int(source["cited_by"] or 0) if has_counts else None,
        cited_by_date=counted_on,
        references=scopus_references(values.get("REFERENCES", "")),
    )
