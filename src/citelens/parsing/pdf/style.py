"""Measure how a PDF's body text is set, so that headings and small print can be told from it.

Sizes and distances are in points. Each line knows its column's left edge (`margin`) and `width`, and the
`gap` between its baseline and the one above.
"""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from citelens.parsing.pdf.lines import LONG_LINE_CHARS, Line, is_bold
from citelens.parsing.prose.numbering import REFERENCES

# How much a line stands out from the body text.
NO_EMPHASIS = 0
WEAK_EMPHASIS = 1  # another font, such as italics
STRONG_EMPHASIS = 2  # bold, large or in capitals


class Style(NamedTuple):
    """The type of a paper's body text."""

    size: float
    leading: float  # the usual distance between baselines
    tolerance: float  # Sizes closer than this count as one size. It is larger for scans, where they scatter.
    fonts: frozenset[str]  # A file may hold the body's font under several names.
    width: float  # of a full line

    @classmethod
    def of(cls, lines: list[Line]) -> "Style":
        """Measure the style from a paper's lines. Lines of unknown size get the body's size, in place."""
        # References and appendices may be set smaller, and outweigh a short paper.
        end = next(
            (i for i in range(100, len(lines)) if REFERENCES.fullmatch(lines[i].text[:40])), len(lines)
        )
        long = [line for line in lines[:end] if len(line.text) > LONG_LINE_CHARS] or lines
        long = long[: max(20, len(long) * 4 // 5)]
        size = Counter(round(line.size, 1) for line in long).most_common(1)[0][0]
        usual = [line for line in long if abs(line.size - size) < 0.3]
        counts = Counter(line.font for line in usual)
        font = counts.most_common(1)[0][0]
        fonts = frozenset(name for name, count in counts.items() if name == font or count > len(usual) / 5)
        width = sorted(line.right - line.left for line in usual)[len(usual) * 2 // 3]
        gaps = sorted(line.gap for line in usual if line.gap < 40) or [12]
        leading = gaps[len(gaps) // 3]  # Short paragraphs would raise the median.
        if not size:
            size = leading / 1.2
        is_scanned = sum(0.1 < abs(line.size - size) < 0.55 for line in long) > len(long) / 8
        for line in lines:
            line.size = line.size or size
        return cls(size, leading, (0.14 if is_scanned else 0.06) * size, fonts, width)

    def is_small(self, line: Line) -> bool:
        """Return whether the line is in smaller type than the body, as footnotes and tables often are."""
        return line.size < self.size - self.tolerance

    def emphasis(self, line: Line) -> int:
        """Return how much the line stands out from the body: not at all (0), weakly (1) or strongly (2)."""
        large = line.size > self.size + self.tolerance
        if large or (is_bold(line.font) and line.font not in self.fonts) or line.text.isupper():
            return STRONG_EMPHASIS
        return WEAK_EMPHASIS if line.font not in self.fonts else NO_EMPHASIS

    def sets_off(self, line: Line) -> bool:
        """Return whether the line, or at least its first word, differs from the body text."""
        return line.first_font not in self.fonts or self.emphasis(line) != NO_EMPHASIS

    def stands_apart(self, line: Line) -> bool:
        """Return whether the line has extra space above it, or is the first of its column."""
        return line.gap > 1.17 * self.leading


@cache
def font_face(font: str) -> str:
    """Return a font's name without the tags of a subset: "AdvOT1" for "ABCDEF+AdvOT1" and "AdvOT1+fb"."""
    return re.sub(r"^[A-Z]{6}\+|\+\w\w$", "", font)


def is_full(line: Line) -> bool:
    """Return whether the line reaches its column's right edge, so that its paragraph probably goes on."""
    return line.right > line.margin + 0.88 * line.width


def is_centred(line: Line) -> bool:
    """Return whether the line is centred in its column, and does not fill it."""
    return abs(line.left + line.right - 2 * line.margin - line.width) < 16 and line.left > line.margin + 8
