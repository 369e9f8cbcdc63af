"""Read the period that `--since` and `--until` give, and find the papers that appeared in it.

Papers are dated to the month at best, so a typed day stands for its whole month.
"""

import re
from datetime import date

import numpy as np
import pandas as pd

from citelens.errors import CitelensError
from citelens.text.months import UNKNOWN, DateRange, format_month, parse_month

ALL_TIME = DateRange(0, UNKNOWN)
_DATE = re.compile(r"([12]\d{3})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")  # "2021", "2021-04" or "2021/4/30"

TypedDate = str | int | date | None


def parse_period(since: TypedDate, until: TypedDate) -> DateRange:
    """Return the first and last month of a period. Both ends are inside it, and either may be left open."""
    earliest = ALL_TIME.earliest if since is None else _parse_date(since).earliest
    latest = ALL_TIME.latest if until is None else _parse_date(until).latest
    if earliest > latest:
        raise CitelensError(f"The period from {since} to {until} ends before it starts. Swap the dates.")
    return DateRange(earliest, latest)


def in_period(papers: pd.DataFrame, period: DateRange) -> np.ndarray:
    """Return a mask of the papers that surely appeared in the period, by `month` ("YYYY-MM") and `year`.

    A paper known only by its year is inside a period that holds that whole year. An undated paper is inside
    only the period that is open at both ends.
    """
    codes, distinct = pd.factorize(papers.month, use_na_sentinel=False)
    months = np.array([parse_month(text) if isinstance(text, str) else np.nan for text in distinct])[codes]
    january = 12 * papers.year.to_numpy(float, na_value=np.nan)
    earliest = np.nan_to_num(np.where(np.isnan(months), january, months), nan=ALL_TIME.earliest)
    latest = np.nan_to_num(np.where(np.isnan(months), january + 11, months), nan=ALL_TIME.latest)
    return (earliest >= period.earliest) & (latest <= period.latest)


def describe_period(period: DateRange) -> str:
    """Return words such as "from 2021-01 to 2021-06" or "of 2021-04". They are empty for all time."""
    if period.month:
        return f"of {period.month}"
    words = []
    if period.earliest != ALL_TIME.earliest:
        words.append(f"from {format_month(period.earliest)}")
    if period.latest != ALL_TIME.latest:
        words.append(f"{'to' if words else 'up to'} {format_month(period.latest)}")
    return " ".join(words)


def _parse_date(typed: str | int | date) -> DateRange:
    """Return the months of a year, a month or a day, or raise a CitelensError."""
    text = f"{typed:%Y-%m}" if isinstance(typed, date) else str(typed).strip()
    error = CitelensError(f"'{text}' is no date. Write a year, a month or a day, such as 2021 or 2021-04-30.")
    match = _DATE.fullmatch(text)
    if not match:
        raise error
    try:
        day = date(*(int(number or 1) for number in match.groups()))
    except ValueError:
        raise error from None
    return DateRange.of(f"{day:%Y-%m}" if match[2] else None, day.year)
