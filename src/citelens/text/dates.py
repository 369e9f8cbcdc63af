"""Read the dates in a user's tables of metadata and citations, in whatever format they are written.

A date is read to the month or, if it gives none, to the year. The result is a `DateRange`, the first and last
month that it may mean. A date that could mean two things is an error, and is never guessed.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from dateutil import parser

from citelens.errors import CitelensError
from citelens.text.months import DateRange, this_month

# This matches "2020", "2020-03", "2020/3/25", "2020年3月" or "20200325". Group 2 or 3 is the month.
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.,; 年]+(\d{1,2})(?:[-/.,; 月T].*)?|(\d\d)(?:\d\d)?)?")
# This matches three numbers of which the last may be the year, such as "25/03/2020" or "3-25-20 10:00".
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)(?:[ T,].*)?")
# This matches a month that looks like a decimal number, such as "2020.03" or "2020,1".
_DECIMAL = re.compile(r"(\d{4})[.,](\d\d?)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = rf"(?:{'|'.join(_MONTHS)})[a-z]*"
# This matches a span of months, such as "Jan-Feb" or "Spring".
_SEVERAL_MONTHS = re.compile(
    rf"(?i)\b(?:{_MONTH_NAME} ?[-/–] ?{_MONTH_NAME}|(?:spr|sum|fal|aut|win)[a-z]*)\b"
)
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
# This matches a month's name, whole or shortened. The group is its first three letters.
_MONTH_WORD = re.compile(
    rf"(?i)(?<![a-z])({'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?(?![a-z])"
)
# This matches "03/2020" or "25-Mar-20", as spreadsheets write them.
_MONTH_AND_YEAR = re.compile(rf"(?i)\d\d?[-/.]\d{{4}}|\d\d?[- ]{_MONTH_NAME}[- ]\d\d")
ISSUE_MONTHS = 4  # An issue that spans more months than this is dated by its year alone.
_UNDATED = {"n.d.", "n.d", "no date", "undated", "unknown", "in press", "forthcoming", "nat"}

# These are the names of columns, in order of preference and without their underscores.
_FULL_DATE_COLUMNS = (
    *("date", "citingdate", "citationdate", "publicationdate", "pubdate", "datepublished", "publisheddate"),
    *("publishdate", "dateofpublication", "published", "publishedat", "publishedon", "publishtime"),
    *("firstpublished", "firstpublicationdate", "issued", "dateissued", "issueddate", "posted", "posteddate"),
    *("dateposted", "releasedate", "onlinedate", "publishedonline", "publishedprint", "coverdate"),
    *("issuedate", "yearmonth", "creation", "pubmonthday", "pubdatefreefrom"),
)
_MONTH_COLUMNS = ("month", "citingmonth", "publicationmonth", "pubmonth", "publishedmonth", "monthpublished")
YEAR_COLUMNS = (
    *("year", "citingyear", "citationyear", "publicationyear", "pubyear", "publishedyear", "yearpublished"),
    *("publishyear", "yearofpublication", "py"),
)
# For a preprint these are its date. Beside a date of publication they are not.
_SUBMISSION_COLUMNS = ("submitted", "submitteddate", "datesubmitted", "submissiondate", "created")
DATE_COLUMNS = (*_FULL_DATE_COLUMNS, *_MONTH_COLUMNS, *YEAR_COLUMNS, *_SUBMISSION_COLUMNS)


def date_text(row: dict[str, str]) -> str:
    """Return the row's date as one string, from its columns of dates, months and years. It may be empty."""
    cells = {name.replace("_", ""): cell for name, cell in row.items() if cell.lower() not in _UNDATED}
    if "published" in cells and not is_date(cells["published"]):  # It may be a DOI.
        del cells["published"]
    dates = _cells_of(cells, _FULL_DATE_COLUMNS)
    date = dates[0] if dates else ""
    month = next(iter(_cells_of(cells, _MONTH_COLUMNS)), "")
    year = next(iter(_cells_of(cells, YEAR_COLUMNS)), "")
    if re.fullmatch(r"\d{4}", date):  # The date is only a year, but another column may be more exact.
        year = date
        date = next((other for other in dates if year in other and other != year), "")
    if year and re.fullmatch(r"[A-Za-z/-]+(?: \d\d?)?", date):  # Web of Science writes "MAR 15".
        date = f"{date} {year}"
    if year and month and not re.search(r"\d{4}", month):
        month = f"{year}-{month}" if month[0].isdigit() else f"{month} {year}"
    submitted = (cells[name] for name in _SUBMISSION_COLUMNS if name in cells)
    return date or month or year or next(filter(is_date, submitted), "")


def _cells_of(cells: dict[str, str], columns: tuple[str, ...]) -> list[str]:
    """Return the unwrapped cells of those of the columns that the row has, in the order of `columns`."""
    return [_unwrap(cells[name]) for name in columns if name in cells]


def is_date(cell: str) -> bool:
    """Tell whether a cell reads as a date, in a column that may hold other things."""
    try:
        _parse_date(_unwrap(cell), day_first=False)
    except (ValueError, OverflowError):
        return False
    # What starts with "10." is a DOI, unless it is like "10.03.2020" or "10.2020".
    return not cell.startswith("10.") or bool(_YEAR_LAST.fullmatch(cell) or re.fullmatch(r"10\.\d{4}", cell))


def _unwrap(cell: str) -> str:
    """Unwrap a date from CSL's `date-parts`, and a whole number from its decimal point."""
    if parts := re.search(r"date-parts\W+?\[ ?\[([^\]]*)", cell):  # {"date-parts": [[2020, 3, 25]]}
        return "-".join(re.findall(r"\d+", parts[1]))
    return cell.removesuffix(".0")


def read_dates(lines: dict[str, int], path: Path) -> dict[str, DateRange]:
    """Return the range of months for each distinct date in the table at `path`, or raise a CitelensError.

    `lines` maps each date's text to the number of a line that has it. The dates are read together because
    25/03/2020 in one row tells what 04/03/2020 means in another.
    """
    triples = [[*map(int, match.groups())] for match in map(_YEAR_LAST.fullmatch, lines) if match]
    year_first = any(first > 31 for first, _, _ in triples)
    orders = day_orders(lines)
    # In 20-03-30, the 30 would be a year of the last century. That is doubtful if every first number could
    # be a recent year.
    next_year = (this_month() // 12 + 1) % 100
    maybe_year_first = all(year <= next_year and month <= 12 and day <= 31 for year, month, day in triples)
    decimals = {match[2] for match in map(_DECIMAL.fullmatch, lines) if match}
    dates = {}
    for text, line in lines.items():
        rewritten = text
        triple = _YEAR_LAST.fullmatch(text)
        decimal = _DECIMAL.fullmatch(text)
        if decimal and decimal[2] == "1":
            rewritten = _january_or_october(decimal[1], decimals, f"{path}, line {line}: '{text}'")
        elif triple and year_first and len(triple[3]) == 2:
            rewritten = f"{_past_year(2000 + int(triple[1]))}-{triple[2]}"
        elif triple and maybe_year_first and int(triple[3]) > next_year:
            raise CitelensError(
                f"{path}, line {line}: '{text}' could start or end with the year. Write dates as YYYY-MM-DD."
            )
        try:
            parsed = {_parse_date(rewritten, order) for order in orders}
        except (ValueError, OverflowError):
            raise CitelensError(
                f"{path}, line {line}: '{text}' is no date. Write it as YYYY-MM-DD."
            ) from None
        if len(parsed) > 1:
            raise CitelensError(
                f"{path}, line {line}: '{text}' could be day/month or month/day. Write dates as YYYY-MM-DD."
            )
        dates[text] = parsed.pop()
    return dates


def day_orders(texts: Iterable[str]) -> list[bool]:
    """Return whether the day comes first in a table's dates, such as 25/03/2020.

    If they do not settle it, both answers are returned. Both are then tried, and must agree.
    """
    matches = [match for match in map(_YEAR_LAST.fullmatch, texts) if match]
    day_first = any(int(match[1]) > 12 for match in matches)
    month_first = any(int(match[2]) > 12 for match in matches)
    return [day_first] if day_first != month_first else [True, False]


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
def _parse_date(text: str, day_first: bool) -> DateRange:
    """Parse one date to its month or year, or raise a ValueError. An empty text is an unknown date."""
    if not text:
        return DateRange.of(None)
    if match := _YEAR_FIRST.fullmatch(text):
        month = match[2] or match[3]
        year = datetime(int(match[1]), int(month or 1), 1).year  # This refuses a month such as 13.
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


def entry_date(text: str, year: str = "", orders: Sequence[bool] = (True, False)) -> DateRange:
    """Return as much of the date of an export's entry as is certain, which may be its year or nothing.

    `text` may lack the year, as "MAR 15" does. Where the two disagree, `year` holds. `orders` tells whether
    the day may come first, and whether it may come second, in a date such as 04/03/2020.
    """
    text = " ".join(_unwrap(text.strip()).split()).strip("/ ")
    if re.fullmatch(r"[1-5]\d{4}", text):  # A spreadsheet counts the days since its epoch.
        text = f"{datetime(1899, 12, 30) + timedelta(int(text)):%Y-%m-%d}"
    stated = _YEAR.search(year)
    if stated and text and not _YEAR.search(text) and not _YEAR_LAST.fullmatch(text):
        is_month_number = text.isdigit() and len(text) <= 2
        text = f"{stated[0]}-{text}" if is_month_number else f"{text} {stated[0]}"
    date = _certain_date(text, tuple(orders))
    if stated and date.year != int(stated[0]):
        return DateRange.of(None, int(stated[0]))
    return date


@cache
def _certain_date(text: str, orders: tuple[bool, ...]) -> DateRange:
    """Parse a date to its month if that is beyond doubt, and else to the first year that it names."""
    year = _YEAR.search(text)
    only_year = DateRange.of(None, int(year[0]) if year else None)
    months = [_MONTHS.index(name.lower()) + 1 for name in _MONTH_WORD.findall(text)]
    if year and months:
        # An issue for a few months, such as "Mar-Apr", appears in the first of them.
        is_short = 0 <= months[-1] - months[0] < ISSUE_MONTHS or len(set(_YEAR.findall(text))) > 1
        return DateRange.of(f"{year[0]}-{months[0]:02d}") if is_short else only_year
    if not (_YEAR_FIRST.fullmatch(text) or _YEAR_LAST.fullmatch(text) or _MONTH_AND_YEAR.fullmatch(text)):
        return only_year
    try:
        dates = {_parse_date(text, day_first) for day_first in orders}
    except (ValueError, OverflowError):
        return only_year
    if len(dates) == 1 and not re.fullmatch(r"\d{4}[.,]1", text):  # 2020.1 may have been 2020.10.
        return dates.pop()
    return DateRange.of(None, dates.pop().year)


def entry_day(text: str, orders: Sequence[bool] = (True, False)) -> str | None:
    """Return a date such as "5 August 2019" as "2019-08-05", as "2019-08" if it has no day, or else None."""
    month = entry_date(text, "", orders).month
    if not month:
        return None
    numbers = [int(number) for number in re.findall(r"(?<![\d:])\d\d?(?![\d:])", text)]
    if not _MONTH_WORD.search(text) and int(month[5:]) in numbers:
        numbers.remove(int(month[5:]))
    return f"{month}-{numbers[0]:02d}" if numbers and 1 <= numbers[0] <= 31 else month


def without_placeholder(text: str) -> str:
    """Return only the year of "2020-01-01", which OpenAlex and others write when they know no more."""
    return re.sub(r"^(\d{4})-01-01\b.*", r"\1", text)


def earlier_date(issued: DateRange, online: DateRange) -> DateRange:
    """Return when a paper first appeared, from the date of its issue and that of its early access."""
    return online if online.latest <= issued.latest and online != DateRange.of(None, issued.year) else issued
