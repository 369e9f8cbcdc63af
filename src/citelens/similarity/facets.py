"""The facets, and how a heading is looked up."""

import re

from citelens.similarity.words import split_words

FACETS = ("objective", "method", "result")
UNMATCHED = -1
_NUMBERING = re.compile(r"^(?:[a-z]|[ivx]+) ")


def heading_key(words: str) -> str:
    return _NUMBERING.sub("", words)


def facet_of(heading: str, table: dict[str, int]) -> int:
    return table.get(heading_key(" ".join(split_words(heading))), UNMATCHED)
