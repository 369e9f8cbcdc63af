"""Represent months as integers, so that they can be compared and subtracted.

The integer is 12 * year + month - 1, so January 2020 is 24240. Files and settings write a month as "YYYY-MM".
The month is the unit of time throughout citelens: a model that is trained as of some month sees only the
papers and citations that were known by then.
"""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

# This stands for an unknown month. It is later than any real one, so what is undated is never "known by" any.
UNKNOWN = 12 * 10_000
PATTERN = r"^\d{4}-(0[1-9]|1[0-2])$"  # "2020-03"


def parse_month(text: str) -> int:
    """Return the integer month of a text that begins with "YYYY-MM"."""
    return 12 * int(text[:4]) + int(text[5:7]) - 1


def format_month(month: int) -> str:
    """Return an integer month as "YYYY-MM"."""
    return f"{month // 12:04d}-{month % 12 + 1:02d}"


def month_of(moment: datetime) -> int:
    """Return the integer month in which the moment falls."""
    return 12 * moment.year + moment.month - 1


def this_month() -> int:
    """Return the current month in UTC, as an integer."""
    return month_of(datetime.now(UTC))


class DateRange(NamedTuple):
    """The first and last month in which something may have happened: one month, a year, or any time."""

    earliest: int
    latest: int

    @classmethod
    def of(cls, month: str | None, year: int | None = None) -> "DateRange":
        """Return the range of a "YYYY-MM" month, or else of a year, or else of an unknown date."""
        if month:
            return cls(parse_month(month), parse_month(month))
        return cls(12 * year, 12 * year + 11) if year else cls(0, UNKNOWN)

    @property
    def month(self) -> str | None:
        """Return the month as "YYYY-MM", or None if the range is longer than one month."""
        return format_month(self.latest) if self.earliest == self.latest else None

    @property
    def year(self) -> int | None:
        """Return the year in which the range ends, or None if the date is unknown."""
        return None if self.latest == UNKNOWN else self.latest // 12


def date_of(paper: Mapping[str, Any]) -> DateRange:
    """Return the range in which a paper appeared, from its "month" and "year", which may be None."""
    return DateRange.of(paper["month"], paper["year"])
