"""Months as integers (12 * year + month - 1), so that they subtract. Files spell them YYYY-MM."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

UNKNOWN = 12 * 10_000  # later than any real month, so an undated thing is in no dated view
PATTERN = r"^\d{4}-(0[1-9]|1[0-2])$"


def parse_month(text: str) -> int:
    return 12 * int(text[:4]) + int(text[5:7]) - 1


def format_month(month: int) -> str:
    return f"{month // 12:04d}-{month % 12 + 1:02d}"


def month_of(moment: datetime) -> int:
    return 12 * moment.year + moment.month - 1


def this_month() -> int:
    return month_of(datetime.now(UTC))


class DateRange(NamedTuple):
    """The first and last month in which something may have happened."""

    earliest: int
    latest: int

    @classmethod
    def of(cls, month: str | None, year: int | None = None) -> "DateRange":
        if month:
            return cls(parse_month(month), parse_month(month))
        return cls(12 * year, 12 * year + 11) if year else cls(0, UNKNOWN)

    @property
    def month(self) -> str | None:
        return format_month(self.latest) if self.earliest == self.latest else None

    @property
    def year(self) -> int | None:
        return None if self.latest == UNKNOWN else self.latest // 12


def date_of(paper: Mapping[str, Any]) -> DateRange:
    return DateRange.of(paper["month"], paper["year"])
