"""Read what a bioRxiv or medRxiv DOI tells about a paper: that it is a preprint, and when it appeared.

A preprint's DOI looks like 10.1101/2020.03.25.008805, or like 10.1101/339747 before December 2019.
"""

import re

DOI_PREFIX = r"10\.(?:1101|64898)/"


def is_preprint(doi: str | None) -> bool:
    """Return whether the DOI is a preprint's. The publisher's journals share its prefix, then use letters."""
    return bool(re.match(DOI_PREFIX + r"\d", doi or ""))


def first_month(doi: str | None) -> str | None:
    """Return the month of the first version as "YYYY-MM", or None if the DOI holds no date.

    Since December 2019 the DOI holds the day on which version 1 was accepted, whichever version this is.
    """
    dated = re.match(DOI_PREFIX + r"(\d{4})\.(0[1-9]|1[0-2])\.\d\d\.\d", doi or "")
    return f"{dated[1]}-{dated[2]}" if dated else None
