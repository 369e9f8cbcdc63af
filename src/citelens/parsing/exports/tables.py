"""Read a table of papers, by the names of its columns: a database's CSV or Excel export, or a user's own."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from citelens.io.files import uncompressed_name
from citelens.parsing.exports import columns
from citelens.parsing.exports.fields import labelled, paper_fields, read_count, split_list
from citelens.parsing.exports.json_entries import json_entries
from citelens.parsing.exports.notes import note_fields, note_links
from citelens.parsing.exports.pubmed import read_citation
from citelens.parsing.exports.references import listed_references
from citelens.parsing.exports.sheets import Row, Sheet, object_cells, read_delimited, read_workbook
from citelens.parsing.exports.source import Entry, ExportFile, Fields, damaged
from citelens.parsing.exports.web_of_science import wos_fields
from citelens.parsing.exports.xml_entries import Element, text_of, xml_entries
from citelens.parsing.limits import UnreadableError
from citelens.text.authors import read_author_cells
from citelens.text.dates import (
    DATE_COLUMNS,
    YEAR_COLUMNS,
    date_text,
    day_orders,
    earlier_date,
    entry_date,
    entry_day,
    without_placeholder,
)
from citelens.text.identifiers import is_arxiv_id, restore_zeros
from citelens.text.months import DateRange

Cells = Mapping[str, str]
# Springer ran its authors together, as "Ada OkoroBo McLind". This matches the place between two of them.
_BETWEEN_NAMES = re.compile(r"(?<=[^\W\dA-Z_])(?<!\bMc)(?<!\bMac)(?<!\bD[eiu])(?<!\bL[ae])(?=[A-ZÀ-ÖØ-Þ])")


def read_text_table(file: ExportFile) -> Iterator[Entry]:
    """Yield the entries of a CSV or TSV file."""
    return _sheet_entries(read_delimited(file), file)


def read_excel_table(file: ExportFile) -> Iterator[Entry]:
    """Yield the entries of each sheet of a workbook that lists papers."""
    return (entry for sheet in read_workbook(file) for entry in _sheet_entries(sheet, file))


def read_json_table(file: ExportFile) -> Iterator[Entry]:
    """Yield the entries of a JSON list whose objects have columns' names as keys, as Publish or Perish's."""
    return _object_entries(json_entries(file, object_cells), file)


def read_xml_table(file: ExportFile) -> Iterator[Entry]:
    """Yield the entries of an XML file whose records have columns' names as tags, as EBSCO's."""

    def record_cells(record: Element) -> Fields:
        return object_cells({cell.tag: text_of(cell) for cell in record.iterfind("*")})

    return _object_entries(xml_entries(file, "record", record_cells), file)


def _object_entries(objects: Iterator[Entry], file: ExportFile) -> Iterator[Entry]:
    """Read objects, each of which gives its cells, as the rows of one table."""
    rows = []
    for entry in objects:
        try:
            rows.append(Row(entry.where, entry.read()))
        except UnreadableError as error:
            rows.append(Row(entry.where, {}, str(error)))
    names = list(dict.fromkeys(name for row in rows for name in row.cells))
    return _sheet_entries(Sheet(names, rows, ""), file)


def _sheet_entries(sheet: Sheet, file: ExportFile) -> Iterator[Entry]:
    convert = _wos_row_fields if columns.is_web_of_science(sheet.columns) else _Table(sheet, file).row_fields
    for row in sheet.rows:
        yield damaged(row.error, row.where) if row.error else Entry(partial(convert, row.cells), row.where)


def _wos_row_fields(cells: Cells) -> Fields:
    return wos_fields({columns.WOS_TAGS.get(name, name.upper()): cell for name, cell in cells.items()})


def _first(cells: Cells, names: tuple[str, ...]) -> str:
    """Return the cell of the first of these columns that the row fills, or an empty text."""
    return next((cells[name] for name in names if name in cells), "")


def _every(cells: Cells, names: tuple[str, ...]) -> list[str]:
    return [cells[name] for name in names if name in cells]


def _number(cell: str) -> str:
    """Return a volume or page without a spreadsheet's format, as in "12.0" or "7,030". Zero means none."""
    number = None if cell.isdigit() and cell != "0" else read_count(cell)
    return cell if number is None else str(number or "")


class _Table:
    """What a table as a whole tells about its rows: their source, and how they write dates and names."""

    def __init__(self, sheet: Sheet, file: ExportFile) -> None:
        self._file = file
        self._columns = set(sheet.columns)
        self._exported_on = "".join(re.findall(r"Exported on ([^.]*)", sheet.preamble)[:1])
        rows = [row.cells for row in sheet.rows]
        self._title_columns = columns.title_columns(sheet.columns)
        self._author_columns = columns.author_columns(sheet.columns)
        dated = (*DATE_COLUMNS, *columns.ONLINE_DATE, *columns.COUNTED_ON, "updateddate")
        self._orders = day_orders(cell for cells in rows for cell in _every(cells, dated))
        self._authors = read_author_cells({self._author_cell(cells) for cells in rows})
        self._is_openalex = "citedbycount" in self._columns or (
            "publicationyear" in self._columns
            and any("openalex.org" in cells.get("id", "") for cells in rows[:10])
        )
        is_scopus = "citedby" in self._columns and (
            "eid" in self._columns or any(cells.get("source") == "Scopus" for cells in rows[:10])
        )
        # IEEE Xplore leaves the cell empty for an uncited paper, and so did Scopus.
        self._omits_zero = is_scopus or "articlecitationcount" in self._columns

    def row_fields(self, cells: Cells) -> Fields:
        """Return the record's fields for one row."""
        notes = _every(cells, columns.NOTES)
        # PubMed's table has the month, the volume and the pages only within a citation.
        citation = read_citation(cells.get("citation", "")) if "pmid" in cells else None
        venue = _first(cells, columns.VENUE)
        fields = paper_fields(
            title=_first(cells, self._title_columns),
            authors=self._authors[self._author_cell(cells)],
            date=citation.date if citation else self._date(cells),
            abstract=_first(cells, columns.ABSTRACT),
            doi=_first(cells, columns.DOI),
            links=[*_links(cells), *note_links(notes)],
            key=_first(cells, ("citationkey", "citekey", "bibtexkey")),
            venue="" if venue == "Scopus" else venue,
            volume=citation.volume if citation else _number(_first(cells, columns.VOLUME)),
            pages=citation.pages if citation else _number(_first(cells, columns.PAGES)),
            kind=_first(cells, columns.KIND).split(";")[0],
            keywords=[word for cell in _every(cells, columns.KEYWORDS) for word in split_list(cell)],
            attachments=self._file.attachments(_first(cells, columns.ATTACHMENTS).split("; ")),
            **(note_fields(notes) | self._counts(cells)),
        )
        # A folder's table of citations names the papers by the ids of its table of metadata.
        if uncompressed_name(self._file.path).stem == "metadata" and (
            given := _first(cells, ("id", "paperid"))
        ):
            fields["id"] = fields["arxiv"] if fields["arxiv"] == restore_zeros(given) else given
        return fields

    def _author_cell(self, cells: Cells) -> str:
        cell = _first(cells, self._author_columns)
        if "authorsprimary" in cells:  # RefWorks writes "Okoro,null" and "Okoro,Ada,B.".
            return re.sub(r"(,[^,;]+),(?=[^,;]+(?:;|$))", r"\1 ", re.sub(r", ?null\b", "", cell))
        if "itemdoi" in self._columns and "," not in cell:
            return _BETWEEN_NAMES.sub("; ", cell)
        return "" if cell.startswith("[No ") else cell

    def _date(self, cells: Cells) -> DateRange:
        issued = date_text({name: cells[name] for name in DATE_COLUMNS if name in cells})
        online = _first(cells, columns.ONLINE_DATE)
        if self._is_openalex or self._columns & {"lensid", "publicationid"}:
            issued, online = without_placeholder(issued), without_placeholder(online)
        year = _first(cells, YEAR_COLUMNS)
        issued = issued or cells.get("source", "").partition("Date of Publication:")[2]  # as Embase writes it
        return earlier_date(entry_date(issued, year, self._orders), entry_date(online, "", self._orders))

    def _counts(self, cells: Cells) -> Fields:
        """Return those of the record's counts and references that the row's columns give."""
        cited_by = read_count(_first(cells, columns.CITED_BY))
        if self._omits_zero and not _first(cells, columns.CITED_BY):
            cited_by = 0
        counted_on = cells.get("updateddate", "") if self._is_openalex else _first(cells, columns.COUNTED_ON)
        years, counts = (cells.get(f"countsbyyear{part}", "").split("|") for part in ("year", "citedbycount"))
        by_year = zip(map(read_count, years), map(read_count, counts), strict=False)
        found = {
            "cited_by": cited_by,
            "cited_by_date": entry_day(counted_on or self._exported_on, self._orders),
            "cited_by_year": [{"year": year, "count": count} for year, count in sorted(by_year) if year],
            "reference_count": read_count(_first(cells, columns.REFERENCE_COUNT)) or None,
            "references": listed_references(_first(cells, columns.REFERENCES)),
        }
        return {name: value for name, value in found.items() if value not in (None, [])}


def _links(cells: Cells) -> list[str]:
    """Return the cells that may identify the paper, with a bare id marked as its database's."""
    pubmed = _first(cells, columns.PUBMED_ID).removesuffix(".0")
    arxiv = restore_zeros(_first(cells, columns.ARXIV_ID))
    given = _first(cells, ("id", "paperid")).lower()
    return [
        labelled("pmid", pubmed) if pubmed.isdigit() else pubmed,
        labelled("arxiv", arxiv or (given if is_arxiv_id(given) else "")),
        *_every(cells, columns.LINKS),
    ]
