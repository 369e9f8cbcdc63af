"""Write CSV files that are safe to open in a spreadsheet and to print on a terminal.

Cells may hold text from papers, which a spreadsheet would run if it looked like a formula.
"""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

from citelens.io.escapes import without_controls


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write the header and the rows to a UTF-8 file, with each text cell escaped."""
    with path.open("w", newline="", encoding="utf-8") as file:
        write_rows(file, header, rows)


def write_rows(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write the header and the rows as CSV to an open file, with each text cell escaped."""
    csv.writer(file).writerows([_escape_cell(cell) for cell in row] for row in (header, *rows))


def _escape_cell(cell: object) -> object:
    """Replace control characters, and put an apostrophe before text that starts like a formula."""
    if not isinstance(cell, str):
        return cell
    text = without_controls(cell)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) else text
