"""Dates in users' tables, in whatever spelling, to the month or the year."""

import re
from datetime import datetime
from functools import cache
from pathlib import Path

from dateutil import parser

from citelens.errors import CitelensError
from citelens.text.months import DateRange, this_month

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.,; 年]+(\d{1,2})(?:[-/.,; 月T].*)?|(\d\d)(?:\d\d)?)?")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)(?:[ T,].*)?")
_DECIMAL = re.compile(r"(\d{4})[.,](\d\d?)")
_MONTH_NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_SEVERAL_MONTHS = re.compile(
    rf"(?i)\b(?:{_MONTH_NAME} ?[-/–] ?{_MONTH_NAME}|(?:spr|sum|fal|aut|win)[a-z]*)\b"
)
_UNDATED = {"n.d.", "n.d", "no date", "undated", "unknown", "in press", "forthcoming", "nat"}

# The names of columns, in order of preference and without their underscores.
_DATE_COLUMNS = (
    *("date", "citingdate", "citationdate", "publicationdate", "pubdate", "datepublished", "publisheddate"),
    *("publishdate", "dateofpublication", "published", "publishedat", "publishedon", "publishtime"),
    *("firstpublished", "firstpublicationdate", "issued", "dateissued", "issueddate", "posted", "posteddate"),
    *("dateposted", "releasedate", "onlinedate", "publishedonline", "publishedprint", "coverdate"),
    *("issuedate", "yearmonth", "creation"),
)
_MONTH_COLUMNS = ("month", "citingmonth", "publicationmonth", "pubmonth", "publishedmonth", "monthpublished")
_YEAR_COLUMNS = (
    *("year", "citingyear", "citationyear", "publicationyear", "pubyear", "publishedyear", "yearpublished"),
    *("publishyear", "yearofpublication", "py"),
)
# For a preprint these are its date. Beside a date of publication they are not.
_SUBMISSION_COLUMNS = ("submitted", "submitteddate", "datesubmitted", "submissiondate", "created")


def date_text(row: dict[str, str]) -> str:
    """Return the row's date as one string, from its columns of dates, months and years."""
    cells = {name.replace("_", ""): cell for name, cell in row.items() if cell.lower() not in _UNDATED}
    if "published" in cells and not is_date(cells["published"]):  # it may be a DOI
        del cells["published"]
    dates, months, years = (
        [_plain(cells[name]) for name in names if name in cells]
        for names in (_DATE_COLUMNS, _MONTH_COLUMNS, _YEAR_COLUMNS)
    )
    date, month, year = (found[0] if found else "" for found in (dates, months, years))
    if re.fullmatch(r"\d{4}", date):
        year, date = date, next((other for other in dates if date in other and other != date), "")
    if year and re.fullmatch(r"[A-Za-z/-]+(?: \d\d?)?", date):  # Web of Science writes MAR 15
        date = f"{date} {year}"
    if year and month and not re.search(r"\d{4}", month):
        month = f"{year}-{month}" if month[0].isdigit() else f"{month} {year}"
    submitted = (cells[name] for name in _SUBMISSION_COLUMNS if name in cells)
    return date or month or year or next(filter(is_date, submitted), "")


def is_date(cell: str) -> bool:
    """Tell whether a cell reads as a date, in a column that may hold other things."""
    try:
        _read(_plain(cell), day_first=False)
    except (ValueError, OverflowError):
        return False
    return not cell.startswith("10.") or bool(_YEAR_LAST.fullmatch(cell) or re.fullmatch(r"10\.\d{4}", cell))


def _plain(cell: str) -> str:
    """Unwrap a date from CSL's `date-parts`, and a whole number from its decimal point."""
    if parts := re.search(r"date-parts\W+?\[ ?\[([^\]]*)", cell):
        return "-".join(re.findall(r"\d+", parts[1]))
    return cell.removesuffix(".0")


def read_dates(lines: dict[str, int], path: Path) -> dict[str, DateRange]:
    """Read a table's distinct spellings, each given with a line that has it.

    They are read together because 25/03/2020 in one row tells what 04/03/2020 means in another.
    """
    triples = [[*map(int, match.groups())] for match in map(_YEAR_LAST.fullmatch, lines) if match]
    year_first = any(first > 31 for first, _, _ in triples)
    day_first, month_first = any(a > 12 for a, _, _ in triples), any(b > 12 for _, b, _ in triples)
    orders = [day_first] if day_first != month_first else [True, False]
    # As the last number, 30 would be a year of the last century, though the first ones are all recent years.
    next_year = (this_month() // 12 + 1) % 100
    maybe_year_first = all(a <= next_year and b <= 12 and c <= 31 for a, b, c in triples)
    decimals = {match[2] for match in map(_DECIMAL.fullmatch, lines) if match}
    dates = {}
    for text, line in lines.items():
        spelling, triple = text, _YEAR_LAST.fullmatch(text)
        if (decimal := _DECIMAL.fullmatch(text)) and decimal[2] == "1":
            spelling = _january_or_october(decimal[1], decimals, f"{path}, line {line}: '{text}'")
        elif triple and year_first and len(triple[3]) == 2:
            spelling = f"{_past_year(2000 + int(triple[1]))}-{triple[2]}"
        elif triple and maybe_year_first and int(triple[3]) > next_year:
            raise CitelensError(
                f"{path}, line {line}: '{text}' could start or end with the year. Write dates as YYYY-MM-DD."
            )
        try:
            readings = {_read(spelling, order) for order in orders}
        except (ValueError, OverflowError):
            raise CitelensError(
                f"{path}, line {line}: '{text}' is no date. Write it as YYYY-MM-DD."
            ) from None
        if len(readings) > 1:
            raise CitelensError(
                f"{path}, line {line}: '{text}' could be day/month or month/day. Write dates as YYYY-MM-DD."
            )
        dates[text] = readings.pop()
    return dates


def _january_or_october(year: str, decimals: set[str], place: str) -> str:
    """Read 2020.1, which is also what a spreadsheet makes of 2020.10, by the table's other months."""
    padded = any(month.startswith("0") for month in decimals)
    if padded == ("10" in decimals):
        raise CitelensError(
            f"{place} could be January, or October with its zero cut off. Write months as YYYY-MM."
        )
    return f"{year}-10" if padded else f"{year}-01"


def _past_year(year: int) -> int:
    """Choose the century of a year that was written with two digits. No paper is from the far future."""
    next_year = this_month() // 12 + 1
    return next_year - (next_year - year) % 100


@cache
def _read(text: str, day_first: bool) -> DateRange:
    if not text:
        return DateRange.of(None)
    if match := _YEAR_FIRST.fullmatch(text):
        month = match[2] or match[3]
        year = datetime(int(match[1]), int(month or 1), 1).year
        if year > 2200:
            raise ValueError
        return DateRange.of(f"{year}-{int(month):02d}" if month else None, year)
    if _SEVERAL_MONTHS.search(text) and (only_year := re.search(r"\b[12]\d{3}\b", text)):
        return DateRange.of(None, int(only_year[0]))
    # What the text leaves out comes from the default, so two defaults show what it leaves out.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, ignoretz=True)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 1))
    )
    if one.year != other.year or text.isdigit():
        raise ValueError
    year = one.year if str(one.year) in text else _past_year(one.year)
    return DateRange.of(f"{year:04d}-{one.month:02d}" if one.month == other.month else None, year)
