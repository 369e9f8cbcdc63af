"""Dates in users' tables, in whatever spelling, to the month or the year."""

import re
from datetime import datetime
from functools import cache
from pathlib import Path

from dateutil import parser

from citelens.errors import CitelensError
from citelens.months import Date

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/. 年]+(\d{1,2})(?:[-/. 月T].*)?|(\d\d)(?:\d\d)?)?")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)(?:[ T,].*)?")


def spelled_date(row: dict[str, str]) -> str:
    """The row's date as one string, from its `date`, `month` and `year` cells."""
    month, year = row.get("month", ""), row.get("year", "").removesuffix(".0")
    if year and month and not re.search(r"\d{4}", month):
        month = f"{year}-{month.removesuffix('.0')}" if month[0].isdigit() else f"{month} {year}"
    date = row.get("date", "")
    return month if month and len(date) <= 4 else date or year


def read_dates(lines: dict[str, int], path: Path) -> dict[str, Date]:
    """Read a table's distinct spellings, each given with a line that has it.

    They are read together because 25/03/2020 in one row tells what 04/03/2020 means in another.
    """
    pairs = [(int(m[1]), int(m[2])) for m in map(_YEAR_LAST.fullmatch, lines) if m]
    day_first, month_first = any(a > 12 for a, _ in pairs), any(b > 12 for _, b in pairs)
    orders = [day_first] if day_first != month_first else [True, False]
    dates = {}
    for text, line in lines.items():
        try:
            readings = {_read(text, order) for order in orders}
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


@cache
def _read(text: str, day_first: bool) -> Date:
    if not text:
        return Date.of(None)
    if match := _YEAR_FIRST.fullmatch(text):
        month = match[2] or match[3]
        year = datetime(int(match[1]), int(month or 1), 1).year
        if year > 2200:
            raise ValueError
        return Date.of(f"{year}-{int(month):02d}" if month else None, year)
    # What the text leaves out comes from the default, so two defaults show what it leaves out.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, ignoretz=True)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 1))
    )
    if one.year != other.year or text.isdigit():
        raise ValueError
    return Date.of(f"{one:%Y-%m}" if one.month == other.month else None, one.year)
