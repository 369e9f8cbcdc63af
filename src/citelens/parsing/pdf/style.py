"""How a paper's running text is set, against which headings and small print stand out."""

from collections import Counter
from typing import NamedTuple

from citelens.parsing.pdf.lines import Line, is_bold
from citelens.parsing.pdf.pages import LONG
from citelens.parsing.prose.numbering import REFERENCES


class Style(NamedTuple):
    size: float
    font: str
    leading: float
    tolerance: float  # sizes nearer than this are one size; in scans they scatter

    @classmethod
    def of(cls, lines: list[Line]) -> "Style":
        # References and appendices may be set smaller, and outweigh a short paper.
        end = next(
            (i for i in range(100, len(lines)) if REFERENCES.fullmatch(lines[i].text[:40])), len(lines)
        )
        long = [line for line in lines[:end] if len(line.text) > LONG] or lines
        long = long[: max(20, len(long) * 4 // 5)]
        size = Counter(round(line.size, 1) for line in long).most_common(1)[0][0]
        usual = [line for line in long if abs(line.size - size) < 0.3]
        font = Counter(line.font for line in usual).most_common(1)[0][0]
        gaps = sorted(line.gap for line in usual if line.gap < 40) or [12]
        leading = gaps[len(gaps) // 3]  # below the median, which short paragraphs would raise
        if not size:
            size = leading / 1.2
        scanned = sum(0.1 < abs(line.size - size) < 0.55 for line in long) > len(long) / 8
        for line in lines:
            line.size = line.size or size
        return cls(size, font, leading, (0.14 if scanned else 0.06) * size)

    def is_small(self, line: Line) -> bool:
        return line.size < self.size - self.tolerance

    def emphasis(self, line: Line) -> int:
        """2 for bold, large or capital type, 1 for any other font than the text's, and else 0."""
        large = line.size > self.size + self.tolerance
        if large or (is_bold(line.font) and not is_bold(self.font)) or line.text.isupper():
            return 2
        return int(line.font != self.font)

    def stands_apart(self, line: Line) -> bool:
        return line.gap > 1.17 * self.leading


def is_full(line: Line) -> bool:
    """Whether the line reaches its column's right edge, so that its paragraph probably goes on."""
    return line.right > line.margin + 0.88 * line.width


def is_centred(line: Line) -> bool:
    return abs(line.left + line.right - 2 * line.margin - line.width) < 16 and line.left > line.margin + 8
