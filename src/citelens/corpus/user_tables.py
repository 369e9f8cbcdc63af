"""Read the metadata and citations tables that users keep beside their papers, as CSV, TSV or JSON Lines.

The reader accepts what spreadsheets and exports write: any usual delimiter, lines above the header, and
variants of the column names. It refuses a table in which a stray quote would silently merge rows.
"""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from citelens.errors import CitelensError
from citelens.io.delimited import (
    EMPTY_CELLS,
    HEADER_LINES,
    csv_records,
    split_header,
    split_line,
    unwrap_formula,
)
from citelens.io.files import READ_ERRORS, open_bytes, uncompressed_name

_COLUMN_ALIASES = {"paper_id": "id", "citing_id": "citing", "cited_id": "cited", "author": "authors"}
# These are the names of a column of authors, in order of preference.
AUTHOR_COLUMNS = (
    "author_full_names",
    "authors",
    "author_s",
    "author_names",
    "author_name",
    "author_list",
    "authors_list",
    "authorships",
    "authors_parsed",
    "creators",
    "creator",
)
Rows = Iterator[tuple[int, dict[str, str]]]
_RawRows = Iterator[tuple[int, list[tuple[str, str]]]]  # Each is a line number and its (column, cell) pairs.


def read_table(
    path: Path, required: list[set[str]], is_id: Callable[[str], object] = re.compile(r"\S*\d\S*").fullmatch
) -> Rows:
    """Yield each row's line number and its filled cells, by normalized column name.

    Every row must fill at least one column of each set in `required`. `is_id` recognises a cell of those
    columns, and so shows where a stray quote has swallowed a row.
    """
    try:
        with io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig", newline="") as file:
            is_json = uncompressed_name(path).suffix == ".jsonl"
            rows = _json_rows(file, path) if is_json else _csv_rows(file, path, required, is_id)
            for line, cells in rows:
                row = _filled_cells(cells)
                if not row:
                    continue
                if not _has_required(list(row), required):
                    raise CitelensError(
                        f"{path}, line {line}: fill in {_format_required(required)}, or delete the row."
                    )
                is_repeated_header = all(name == _column_name(cell) for name, cell in row.items())
                if not is_repeated_header:
                    yield line, row
    except UnicodeDecodeError:
        raise CitelensError(f"{path} is not UTF-8 text. Save it again as 'CSV UTF-8'.") from None
    except (*READ_ERRORS, csv.Error) as error:
        raise CitelensError(f"{path} cannot be read ({error}). Fix or replace the file.") from None


def _filled_cells(cells: list[tuple[str, str]]) -> dict[str, str]:
    """Return the cleaned cells by column, without the empty ones and placeholders such as "N/A"."""
    row = {}
    for column, cell in cells:
        text = _clean_cell(column, cell)
        if text.lower() not in EMPTY_CELLS:
            row[column] = text
    return row


def _column_name(name: str) -> str:
    """Normalize a column's name, so that "Cited ID" and "cited" are the same."""
    name = re.sub(r"[\W_]+", "_", name.lower()).strip("_")
    return _COLUMN_ALIASES.get(name, name)


def _has_required(cells: list[str], required: list[set[str]]) -> bool:
    """Return whether the cells name at least one column of each required set."""
    return all(names.intersection(map(_column_name, cells)) for names in required)


def _format_required(required: list[set[str]]) -> str:
    return " and ".join(" or ".join(f"'{name}'" for name in sorted(names)) for names in required)


def _clean_cell(column: str, cell: str) -> str:
    """Put a cell on one line, unless it holds authors, whom line breaks may separate."""
    cell = unwrap_formula(cell)
    return cell.strip() if column in AUTHOR_COLUMNS else " ".join(cell.split())


def _csv_rows(
    file: IO[str], path: Path, required: list[set[str]], is_id: Callable[[str], object]
) -> _RawRows:
    """Yield the rows below the header of a delimited file."""
    head = list(islice(file, HEADER_LINES))
    header_line, delimiter, columns = _find_header(head, path, required)
    id_columns = [index for index, name in enumerate(columns) if any(name in names for names in required)]
    body = chain(head[header_line:], file)
    for number, lines, cells in _csv_records(body, delimiter, header_line + 1, path):
        if len(lines) > 1 and _swallows_rows(lines, cells, delimiter, id_columns, is_id):
            raise _unclosed_quote(path, number)
        if any(cell.strip() for cell in cells[len(columns) :]):
            raise CitelensError(
                f"{path}, line {number}: the row has more cells than the header. "
                f"Put quotes around cells that contain {delimiter!r}."
            )
        yield number, list(zip(columns, cells, strict=False))


def _find_header(lines: list[str], path: Path, required: list[set[str]]) -> tuple[int, str, list[str]]:
    """Return the number, delimiter and column names of the first line that names the required columns."""
    for number, line in enumerate(lines, 1):
        delimiter, header = split_header(line)
        if not _has_required(header, required):
            continue
        if line.count('"') % 2:
            raise _unclosed_quote(path, number)
        columns = [_column_name(name) for name in header]
        if repeated := [name for name in columns if name and columns.count(name) > 1]:
            raise CitelensError(f"{path} has two columns called '{repeated[0]}'. Keep one of them.")
        return number, delimiter, columns
    raise CitelensError(
        f"{path} has no header in its first {HEADER_LINES} lines. "
        f"Name the columns {_format_required(required)}."
    )


def _csv_records(
    file: Iterator[str], delimiter: str, number: int, path: Path
) -> Iterator[tuple[int, list[str], list[str]]]:
    """Yield each CSV record's first line number, its lines and its cells. `number` is the first line's."""
    for lines, cells in csv_records(file, delimiter):
        if cells is None:
            if len(lines) > 1 or lines[0].count('"') % 2:
                raise _unclosed_quote(path, number)
            # The quotes are paired, but text follows one: "Attention" is all you need.
            cells = split_line(lines[0], delimiter)
        yield number, lines, cells
        number += len(lines)


def _swallows_rows(
    lines: list[str], cells: list[str], delimiter: str, id_columns: list[int], is_id: Callable[[str], object]
) -> bool:
    """Tell whether a record of several lines is really several rows, between two stray quotes."""
    if any(len(cell.strip().splitlines()) > 1 for index, cell in enumerate(cells) if index in id_columns):
        return True
    # Where the ids follow the cell with the line breaks, the last line holds the record's id.
    multiline_column = next((index for index, cell in enumerate(cells) if "\n" in cell or "\r" in cell), 0)
    lines_without_id = lines[1:] if id_columns[0] < multiline_column else lines[:-1]
    for line in lines_without_id:
        parts = line.split(delimiter)
        if len(parts) > 1 and any(is_id(part.strip()) for i, part in enumerate(parts) if i in id_columns):
            return True
    return False


def _unclosed_quote(path: Path, line: int) -> CitelensError:
    return CitelensError(
        f"{path}, line {line}: a quote opens a cell and is not closed where the cell ends. "
        'Close it or delete it. Within quotes, write a quote twice ("").'
    )


def _json_rows(file: IO[str], path: Path) -> _RawRows:
    """Yield the rows of a JSON Lines file. Decimals stay text, since an arXiv id may look like one."""
    for number, line in enumerate(file, 1):
        try:
            cells = json.loads(line.strip() or "{}", parse_float=str).items()
        except (ValueError, AttributeError):
            raise CitelensError(f"{path}, line {number}: not a JSON object. Fix or delete it.") from None
        yield number, [(_column_name(name), _json_cell(_column_name(name), value)) for name, value in cells]


def _json_cell(column: str, value: Any) -> str:
    """Return a JSON value as the text of a cell. A list of authors stays JSON, to be parsed later."""
    if isinstance(value, list) and column not in AUTHOR_COLUMNS:
        return "; ".join(map(str, value))
    return json.dumps(value) if isinstance(value, list | dict) else str(value)
