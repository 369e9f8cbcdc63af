"""Read the tables that people keep beside their papers, as spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice, tee
from pathlib import Path
from typing import IO, Any

from citelens.errors import CitelensError
from citelens.io.files import READ_ERRORS, open_bytes, uncompressed_name

HEADER_LINES = 30
_EMPTY = {"", "na", "n/a", "#n/a", "null", "none", "nan", "-"}
# The names of a column of authors, in order of preference.
AUTHOR_COLUMNS = (
    *("author_full_names", "authors", "author_s", "author_names", "author_name", "author_list"),
    *("authors_list", "authorships", "authors_parsed", "creators", "creator"),
)
Rows = Iterator[tuple[int, dict[str, str]]]


def read_table(
    path: Path, needs: list[set[str]], is_id: Callable[[str], object] = re.compile(r"\S*\d\S*").fullmatch
) -> Rows:
    """Yield (line, filled cells by column). The header holds at least one name of each set in `needs`.

    `is_id` recognises a cell of those columns, and so shows where a stray quote has swallowed a row.
    """
    try:
        with io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig", newline="") as file:
            is_json = uncompressed_name(path).suffix == ".jsonl"
            rows = _json_rows(file, path) if is_json else _csv_rows(file, path, needs, is_id)
            for line, cells in rows:
                row = {
                    name: text for name, cell in cells if (text := _text(name, cell)).lower() not in _EMPTY
                }
                if row and _is_header(list(row), needs):
                    if any(name != _column(cell) for name, cell in row.items()):  # not a repeated header
                        yield line, row
                elif row:
                    raise CitelensError(
                        f"{path}, line {line}: fill in {_format_needs(needs)}, or delete the row."
                    )
    except UnicodeDecodeError:
        raise CitelensError(f"{path} is not UTF-8 text. Save it again as 'CSV UTF-8'.") from None
    except (*READ_ERRORS, csv.Error) as error:
        raise CitelensError(f"{path} cannot be read ({error}). Mend or replace the file.") from None


def _column(name: str) -> str:
    name = re.sub(r"[\W_]+", "_", name.lower()).strip("_")
    return {"paper_id": "id", "citing_id": "citing", "cited_id": "cited", "author": "authors"}.get(name, name)


def _is_header(cells: list[str], needs: list[set[str]]) -> bool:
    return all(names.intersection(map(_column, cells)) for names in needs)


def _format_needs(needs: list[set[str]]) -> str:
    return " and ".join(" or ".join(f"'{name}'" for name in sorted(names)) for names in needs)


def _text(column: str, cell: str) -> str:
    """Put a cell on one line, unless it holds authors, whom line breaks may separate."""
    if cell.startswith('="') and cell.endswith('"'):  # how exports keep a spreadsheet from converting it
        cell = cell[2:-1]
    return cell.strip() if column in AUTHOR_COLUMNS else " ".join(cell.split())


def _csv_rows(
    file: IO[str], path: Path, needs: list[set[str]], is_id: Callable[[str], object]
) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    head = list(islice(file, HEADER_LINES))
    for above, line in enumerate(head):
        splits = {
            mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for mark in ",;\t|"
        }
        delimiter = max(splits, key=lambda mark: len(splits[mark]))
        if _is_header(splits[delimiter], needs):
            if line.count('"') % 2:
                raise _unclosed_quote(path, above + 1)
            columns = [_column(name) for name in splits[delimiter]]
            if twice := [name for name in columns if name and columns.count(name) > 1]:
                raise CitelensError(f"{path} has two columns called '{twice[0]}'. Keep one of them.")
            id_columns = [
                index for index, name in enumerate(columns) if any(name in names for names in needs)
            ]
            for number, lines, cells in _records(chain(head[above + 1 :], file), delimiter, above + 2, path):
                if len(lines) > 1 and _swallows_rows(lines, cells, delimiter, id_columns, is_id):
                    raise _unclosed_quote(path, number)
                if any(cell.strip() for cell in cells[len(columns) :]):
                    raise CitelensError(
                        f"{path}, line {number}: the row has more cells than the header. "
                        f"Put quotes around cells that contain {delimiter!r}."
                    )
                yield number, list(zip(columns, cells, strict=False))
            return
    raise CitelensError(
        f"{path} has no header in its first {HEADER_LINES} lines. Name the columns {_format_needs(needs)}."
    )


def _records(
    file: Iterator[str], delimiter: str, number: int, path: Path
) -> Iterator[tuple[int, list[str], list[str]]]:
    """Yield each CSV record's first line number, its lines and its cells. `number` is the first line's."""
    parsed, unparsed = tee(file)
    reader = csv.reader(parsed, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        start = reader.line_num
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        lines = list(islice(unparsed, reader.line_num - start))
        if cells is None:
            if len(lines) > 1 or lines[0].count('"') % 2:
                raise _unclosed_quote(path, number + start)
            # The quotes are paired, but text follows one: "Attention" is all you need.
            cells = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        yield number + start, lines, cells


def _swallows_rows(
    lines: list[str], cells: list[str], delimiter: str, id_columns: list[int], is_id: Callable[[str], object]
) -> bool:
    """Tell whether a record of several lines is really several rows, between two stray quotes."""
    if any(len(cell.strip().splitlines()) > 1 for index, cell in enumerate(cells) if index in id_columns):
        return True
    # Where the ids follow the cell with the line breaks, the last line holds the record's id.
    broken = next((index for index, cell in enumerate(cells) if "\n" in cell or "\r" in cell), 0)
    for line in lines[1:] if id_columns[0] < broken else lines[:-1]:
        parts = line.split(delimiter)
        if len(parts) > 1 and any(is_id(part.strip()) for i, part in enumerate(parts) if i in id_columns):
            return True
    return False


def _unclosed_quote(path: Path, line: int) -> CitelensError:
    return CitelensError(
        f"{path}, line {line}: a quote opens a cell and is not closed where the cell ends. "
        'Close it or delete it. Within quotes, write a quote twice ("").'
    )


def _json_rows(file: IO[str], path: Path) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    for number, line in enumerate(file, 1):
        try:
            cells = json.loads(line.strip() or "{}", parse_float=str).items()
        except (ValueError, AttributeError):
            raise CitelensError(f"{path}, line {number}: not a JSON object. Mend or delete it.") from None
        yield number, [(_column(name), _cell(_column(name), value)) for name, value in cells]


def _cell(column: str, value: Any) -> str:
    if isinstance(value, list) and column not in AUTHOR_COLUMNS:
        return "; ".join(map(str, value))
    return json.dumps(value) if isinstance(value, list | dict) else str(value)
