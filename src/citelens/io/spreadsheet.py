"""CSV files that are safe to open in a spreadsheet and to print on a terminal."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

from citelens.io.escapes import without_controls


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        write_rows(file, header, rows)


def write_rows(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    csv.writer(file).writerows([_inert(cell) for cell in row] for row in (header, *rows))


def _inert(cell: object) -> object:
    """Replace control characters, and put an apostrophe before text that starts like a formula."""
    if not isinstance(cell, str):
        return cell
    text = without_controls(cell)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) else text
