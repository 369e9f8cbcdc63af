"""Name the facets, and look up the facet that a section's heading stands for.

A facet is one respect in which two papers can be alike. In arrays, it is its index in FACETS. A heading table
maps headings, in the form that `heading_key` gives, to those indices.
"""

import re

from citelens.similarity.words import normalize_words

FACETS = ("objective", "method", "result")
UNMATCHED = -1  # the facet of a heading that is not in the table
_NUMBERING = re.compile(r"^(?:[a-z]|[ivx]+) ")  # The tokeniser has already dropped Arabic numerals.


def heading_key(normalized_heading: str) -> str:
    """Return a tokenised, lower-case heading without a leading letter or Roman numeral, such as "iv"."""
    return _NUMBERING.sub("", normalized_heading)


def facet_of(heading: str, heading_table: dict[str, int]) -> int:
    """Return the facet of a heading as it was printed, or UNMATCHED."""
    return heading_table.get(heading_key(normalize_words(heading)), UNMATCHED)
