"""Read the tables that people keep beside their papers, as spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from citelens.errors import CitelensError
from citelens.sources.folder import READ_ERRORS, open_bytes, plain_name

HEADER_LINES = 30
_EMPTY = {"", "na", "n/a", "#n/a", "null", "none", "nan", "-"}
Rows = Iterator[tuple[int, dict[str, str]]]


def read_sheet(path: Path, needs: list[set[str]]) -> Rows:
    """Yield (line, filled cells by column). The header holds at least one name of each set in `needs`."""
    wanted = " and ".join(" or ".join(f"'{name}'" for name in sorted(names)) for names in needs)

    def is_header(cells: list[str]) -> bool:
        return all(names.intersection(map(_column, cells)) for names in needs)

    try:
        with io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig", newline="") as file:
            is_json = plain_name(path).suffix == ".jsonl"
            rows = _json_rows(file, path) if is_json else _csv_rows(file, path, is_header, wanted)
            for line, cells in rows:
                row = {
                    name: " ".join(cell.split()) for name, cell in cells if cell.strip().lower() not in _EMPTY
                }
                if row and is_header(list(row)):
                    if any(name != _column(cell) for name, cell in row.items()):  # not a repeated header
                        yield line, row
                elif row:
                    raise CitelensError(f"{path}, line {line}: fill in {wanted}, or delete the row.")
    except UnicodeDecodeError:
        raise CitelensError(f"{path} is not UTF-8 text. Save it again as 'CSV UTF-8'.") from None
    except (*READ_ERRORS, csv.Error) as error:
        raise CitelensError(f"{path} cannot be read ({error}). Mend or replace the file.") from None


def _column(name: str) -> str:
    name = re.sub(r"[\W_]+", "_", name.lower()).strip("_")
    return {"paper_id": "id", "citing_id": "citing", "cited_id": "cited", "author": "authors"}.get(name, name)


def _csv_rows(
    file: IO[str], path: Path, is_header: Callable[[list[str]], bool], wanted: str
) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    head = list(islice(file, HEADER_LINES))
    for above, line in enumerate(head):
        splits = {
            mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for mark in ",;\t|"
        }
        delimiter = max(splits, key=lambda mark: len(splits[mark]))
        if is_header(splits[delimiter]):
            columns = [_column(name) for name in splits[delimiter]]
            if twice := [name for name in columns if name and columns.count(name) > 1]:
                raise CitelensError(f"{path} has two columns called '{twice[0]}'. Keep one of them.")
            reader = csv.reader(chain(head[above + 1 :], file), delimiter=delimiter, skipinitialspace=True)
            for cells in reader:
                number = above + 1 + reader.line_num
                if any(cell.strip() for cell in cells[len(columns) :]):
                    raise CitelensError(
                        f"{path}, line {number}: the row has more cells than the header. "
                        f"Put quotes around cells that contain {delimiter!r}."
                    )
                yield number, list(zip(columns, cells, strict=False))
            return
    raise CitelensError(f"{path} has no header in its first {HEADER_LINES} lines. Name the columns {wanted}.")


def _json_rows(file: IO[str], path: Path) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    for number, line in enumerate(file, 1):
        try:
            cells = json.loads(line.strip() or "{}", parse_float=str).items()
        except (ValueError, AttributeError):
            raise CitelensError(f"{path}, line {number}: not a JSON object. Mend or delete it.") from None
        yield number, [(_column(name), _cell(value)) for name, value in cells]


def _cell(value: Any) -> str:
    return "; ".join(map(str, value)) + ";" * bool(value) if isinstance(value, list) else str(value)
