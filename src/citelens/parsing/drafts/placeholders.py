"""Keep track of citation markers while the text around them is still being cut and joined.

A draft says exactly which works each marker cites, in a LaTeX command or a Word field. The reader puts a
placeholder in the text, and the markers' spans are worked out when a paragraph is complete.
"""

import re
from bisect import bisect_right
from collections.abc import Mapping

from citelens.parsing.record import Paragraph

_START, _END = "\ue010", "\ue011"  # These are from Unicode's private-use area.
_PLACEHOLDER = re.compile(rf"{_START}(\d+){_END}")
_RESERVED = re.compile("[\ue000-\ue011]")


def without_reserved(text: str) -> str:
    """Return a file's text without the private-use characters that the readers use as temporary marks."""
    return _RESERVED.sub("", text)


def has_placeholder(text: str) -> bool:
    """Return whether the text holds the placeholder of a citation marker."""
    return _START in text


class Placeholders:
    """The citation markers of one draft, each with its printed text and the keys that it cites."""

    def __init__(self) -> None:
        self._markers: list[tuple[str, list[str]]] = []

    def add(self, text: str, keys: list[str]) -> str:
        """Store a marker, and return the placeholder that stands for it."""
        self._markers.append((text, keys))
        return f"{_START}{len(self._markers) - 1}{_END}"

    def plain(self, text: str) -> str:
        """Return the text on one line, with the markers as printed."""
        return " ".join(_PLACEHOLDER.sub(lambda match: self._markers[int(match[1])][0], text).split())

    def resolve(self, paragraph: Paragraph, reference_keys: Mapping[str, str | None]) -> Paragraph:
        """Return the paragraph with its placeholders turned into markers.

        `reference_keys` maps a cited key to its reference's key. Any other key cites an unknown work.
        """
        cites = []
        ends = [0]  # where each placeholder ends in the given text
        shifts = [0]  # how far the text after that placeholder moves
        for match in _PLACEHOLDER.finditer(paragraph.text):
            printed, keys = self._markers[int(match[1])]
            start = match.start() + shifts[-1]
            cites += [(start, start + len(printed), reference_keys.get(key)) for key in keys or [""]]
            ends.append(match.end())
            shifts.append(shifts[-1] + len(printed) - len(match[0]))

        def moved(offset: int) -> int:
            return offset + shifts[bisect_right(ends, offset) - 1]

        cites += [
            (moved(start), moved(end), key)
            for start, end, key in paragraph.cites
            if not has_placeholder(paragraph.text[start:end])
        ]
        text = _PLACEHOLDER.sub(lambda match: self._markers[int(match[1])][0], paragraph.text)
        return Paragraph(text=text, cites=sorted(cites, key=lambda cite: cite[0]), aside=paragraph.aside)
