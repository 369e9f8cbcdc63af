"""Read the rows of a table of papers from a CSV or TSV file, or from a workbook."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from datetime import date
from itertools import chain, islice
from typing import NamedTuple

from citelens.io.delimited import (
    EMPTY_CELLS,
    HEADER_LINES,
    csv_records,
    split_header,
    split_line,
    unwrap_formula,
)
from citelens.parsing.exports.columns import ABSTRACT, TITLE, column_names, lists_papers
from citelens.parsing.exports.source import ExportFile
from citelens.parsing.limits import MAX_TEXT_BYTES, UnreadableError

WIDE_TABLE = 8  # With fewer columns, a line of prose may have one delimiter for each by chance.
_TOTAL = re.compile(r"(?i)(?:grand |sub)?totals?:?|sum:?")
_NO_HEADER = (
    f"not a table of papers: none of its first {HEADER_LINES} rows names a column 'title' beside 'authors', "
    "'abstract' or 'doi'"
)


class Row(NamedTuple):
    """A row's filled cells by column name, or else the reason why they cannot be told."""

    where: str
    cells: dict[str, str]
    error: str | None = None


class Sheet(NamedTuple):
    """A table's column names, and the rows below them."""

    columns: list[str]
    rows: list[Row]
    preamble: str  # the text above the header, in which Dimensions gives the date of the export


def read_delimited(file: ExportFile) -> Sheet:
    """Return the table in a CSV or TSV file."""
    csv.field_size_limit(MAX_TEXT_BYTES)  # A review's references are longer than the default limit.
    lines = file.text()
    preamble = ""
    for number, line in enumerate(islice(lines, HEADER_LINES), 1):
        delimiter, header = split_header(line)
        columns = column_names(header)
        if lists_papers(columns):
            rows = _delimited_rows(lines, number + 1, delimiter, columns)
            return Sheet(columns, [row for row in rows if _is_entry(row)], preamble)
        preamble += line
    raise UnreadableError(_NO_HEADER)


def _delimited_rows(lines: Iterator[str], number: int, delimiter: str, columns: list[str]) -> Iterator[Row]:
    """Yield the rows from line `number` on. A quote that is never closed costs only its own line."""
    # Some programs leave out a row's last empty cells. A row that lacks much more is a fragment.
    n_main = max(n for n, name in enumerate(columns, 1) if name in (*TITLE, *ABSTRACT))
    min_cells = min(n_main, len(columns) // 2)
    records = csv_records(lines, delimiter)
    while record := next(records, None):
        record_lines, cells = record
        # Two lines that each have a cell for every column are two rows, between stray quotes.
        full_lines = sum(line.count(delimiter) == len(columns) - 1 for line in record_lines)
        if cells is None or (len(columns) >= WIDE_TABLE and full_lines == len(record_lines) > 1):
            cells = _split_despite_quotes(record_lines[0].rstrip("\n"), delimiter, len(columns))
            if len(record_lines) > 1:
                lines = chain(record_lines[1:], lines)
                records, record_lines = csv_records(lines, delimiter), record_lines[:1]
        if cells and len(cells) != len(columns):
            cells = _without_funding_texts(cells, columns)
        where = f"line {number}"
        number += len(record_lines)
        if cells is None:
            yield Row(where, {}, "a quote opens a cell and is not closed where the cell ends")
        elif any(cell.strip() for cell in cells[len(columns) :]):
            yield Row(where, {}, f"the row has more cells than the header; quote those with {delimiter!r}")
        elif len(cells) == 1 and columns[0] not in TITLE and not any(map(str.isdigit, cells[0])):
            continue  # It is a caption between the rows.
        elif len(cells) < min_cells and any(map(str.strip, cells)):
            yield Row(where, {}, f"the row has only {len(cells)} of the header's {len(columns)} cells")
        else:
            yield Row(where, _filled_cells(columns, cells))


def _without_funding_texts(cells: list[str], columns: list[str]) -> list[str]:
    """Align a Scopus row with its header, if the two differ in their number of "Funding Text" columns.

    That number depends on the papers exported, so it changes within a file that joins several exports.
    """
    if columns[-1] != "eid" or not cells[-1].startswith("2-s2.0-") or "fundingdetails" not in columns:
        return cells
    start = columns.index("fundingdetails") + 1
    n_texts = sum(name.startswith("fundingtext") for name in columns)
    n_after = len(columns) - start - n_texts
    return [*cells[:start], *[""] * n_texts, *cells[-n_after:]] if len(cells) >= start + n_after else cells


def _split_despite_quotes(line: str, delimiter: str, n_columns: int) -> list[str] | None:
    """Split a line whose cells hold quotes that were not doubled, if some way gives each column a cell."""
    all_quoted = line.removeprefix('"').removesuffix('"').split(f'"{delimiter}"')
    unquoted = line.split(delimiter)
    if len(unquoted) == n_columns + 1 and not unquoted[-1]:  # Web of Science ends its rows with a tab.
        unquoted.pop()
    ways = (
        [all_quoted, unquoted] if line.count('"') % 2 else [all_quoted, unquoted, split_line(line, delimiter)]
    )
    return next((cells for cells in ways if len(cells) == n_columns), None)


def read_workbook(file: ExportFile) -> list[Sheet]:
    """Return the tables of papers among the sheets of an Excel or OpenDocument workbook."""
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = []
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        for name in workbook.sheet_names:
            values = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            rows = enumerate(([_cell_text(value) for value in row] for row in values), 1)
            headers = (column_names(cells) for _, cells in islice(rows, HEADER_LINES))
            if columns := next(filter(lists_papers, headers), None):
                below = (Row(f"row {n} of '{name}'", _filled_cells(columns, cells)) for n, cells in rows)
                preamble = " ".join(map(str, values[0]))
                sheets.append(Sheet(columns, [row for row in below if _is_entry(row)], preamble))
    except CalamineError as error:
        raise UnreadableError(f"the workbook cannot be read ({error}); save it as 'CSV UTF-8'") from None
    if not sheets:
        raise UnreadableError(_NO_HEADER)
    return sheets


def object_cells(item: Mapping[str, object]) -> dict[str, str]:
    """Return the values of a JSON object or an XML record as a row's cells, by column name."""
    return _filled_cells(column_names(item), [_cell_text(value) for value in item.values()])


def _cell_text(value: object) -> str:
    if isinstance(value, dict) and "name" in value:  # A journal may be an object.
        return str(value["name"])
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False) if value else ""
    if isinstance(value, date):
        return value.isoformat()[:10]
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _filled_cells(columns: list[str], cells: list[str]) -> dict[str, str]:
    """Return the cells that hold a value. Of two columns with one name, the first that is filled counts."""
    row: dict[str, str] = {}
    for column, cell in zip(columns, cells, strict=False):
        text = unwrap_formula(cell.strip()) if cell else ""
        if text and text[:5].lower() not in EMPTY_CELLS:
            row.setdefault(column, text)
    return row


def _is_entry(row: Row) -> bool:
    """Return whether the row is neither empty, a spreadsheet's total, nor a repetition of the header."""
    if any(_TOTAL.fullmatch(cell) for cell in islice(row.cells.values(), 1)):
        return False
    return bool(row.error) or any(column_names([cell[:80]]) != [name] for name, cell in row.cells.items())
