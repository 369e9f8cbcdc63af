"""Define the common form to which the replies of both citation services are reduced.

A "work" is a service's record of a paper, and a "citer" is a paper that cites it.
"""

import re
from typing import NamedTuple

MIN_SHARED_WORDS = (
    0.3  # Two titles of one paper have at least this share of the shorter one's words in common.
)


class Work(NamedTuple):
    """A service's id for a paper, and the number of citations that the service says it has."""

    id: str
    citation_count: int
    title: str = ""  # It is kept only where the service may have merged the paper into a wrong work.

    def may_be(self, title: str) -> bool:
        """Return whether this work may be the paper with that title, allowing for a changed title."""
        mine, theirs = (set(re.findall(r"\w{4,}", text.casefold())) for text in (self.title, title))
        return len(mine & theirs) >= MIN_SHARED_WORDS * min(len(mine), len(theirs))


def encode_citer(date: str | None, year: int | None, *ids: str | None) -> str:
    """Return a citing paper as one short string, since there are millions: its date and ids, tab-separated.

    The date is "YYYY-MM", "YYYY" or empty. Both services write an unknown month as 1 January, so that day is
    taken to mean only the year.
    """
    match = re.fullmatch(r"(?P<year>[12]\d{3})-(?P<month>0[1-9]|1[0-2])-(?P<day>\d\d)", date or "")
    if not match:
        short_date = str(year or "")
    elif match["month"] == match["day"] == "01":
        short_date = match["year"]
    else:
        short_date = f"{match['year']}-{match['month']}"
    return "\t".join([short_date, *filter(None, ids)])
