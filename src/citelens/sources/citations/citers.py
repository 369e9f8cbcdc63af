"""What both citation services are reduced to."""

import re
from typing import NamedTuple


class Work(NamedTuple):
    """A service's record of a paper."""

    id: str
    expected: int  # citations, by the service's own count


def citer(date: str | None, year: int | None, *ids: str | None) -> str:
    """A citing paper as one short string, since there are millions: its date, then its ids, tab-separated.

    Both services write an unknown month as 1 January, so that day is taken to mean only the year.
    """
    dated = re.fullmatch(r"([12]\d{3})-(0[1-9]|1[0-2])-(\d\d)", date or "")
    when = (
        str(year or "")
        if not dated
        else dated[1]
        if dated[2] == dated[3] == "01"
        else f"{dated[1]}-{dated[2]}"
    )
    return "\t".join([when, *filter(None, ids)])
