"""Split the lines of a CSV or TSV file into cells, as spreadsheets and databases write them."""

import csv
from collections.abc import Iterator
from itertools import islice, tee

HEADER_LINES = 30  # A table's header must be among this many first lines.
EMPTY_CELLS = {"", "na", "n/a", "#n/a", "null", "none", "nan", "-"}  # These, in any case, stand for no value.


def split_line(line: str, delimiter: str) -> list[str]:
    """Return the cells of one line, whatever stray quotes it has."""
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def split_header(line: str) -> tuple[str, list[str]]:
    """Return the usual delimiter that splits the line into the most cells, and those cells."""
    return max(((mark, split_line(line, mark)) for mark in ",;\t|"), key=lambda split: len(split[1]))


def csv_records(lines: Iterator[str], delimiter: str) -> Iterator[tuple[list[str], list[str] | None]]:
    """Yield each record's lines and its cells. The cells are None if its quotes break the rules of CSV."""
    parsed, unparsed = tee(lines)
    reader = csv.reader(parsed, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        start = reader.line_num
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        yield list(islice(unparsed, reader.line_num - start)), cells


def unwrap_formula(cell: str) -> str:
    """Return the text of a cell written as ="text", which keeps a spreadsheet from converting it."""
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell
