"""Separate a PDF's running text from captions, tables, formulas and footnotes, and rejoin its paragraphs.

The lines come in reading order. A block is a run of lines with no extra space between them. `style` gives the
body text's font size and leading, which is the distance between its baselines. A line is full if it reaches
its column's right edge. Distances are in points.
"""

import math
import re
from collections.abc import Iterator

from citelens.parsing.pdf.lines import Line
from citelens.parsing.pdf.style import Style, is_full
from citelens.parsing.prose.repair import SUPERSCRIPT_END

# This matches the start of a caption, such as "Figure 2:" or "TABLE IV", but not "Table 2 shows".
CAPTION = re.compile(
    r"(?:Fig(?:ure|\.)|FIG(?:URE|\.)|Table|TABLE|Algorithm|Listing) ?[A-Z]?[\dIVX]+(?:\.\d+)?"
    r"(?: ?[:|]|\.(?: |$)|$| [A-Z][a-z])"
)
MIN_SMALL_LINES = 2  # A section that opens with this many lines of small text is set in that size.
_WORD = re.compile(r"[a-z]{3,}")
# A superscript citation may follow the full stop, so the end of a superscript counts too.
_SENTENCE_END = (".", "?", "!", ":", ".)", ".”", SUPERSCRIPT_END)


def split_blocks(lines: list[Line], style: Style) -> Iterator[list[Line]]:
    """Yield the blocks of lines. A smaller gap is enough to end one where the type changes size."""
    block: list[Line] = []
    for line in lines:
        if block:
            above = block[-1]
            changes_size = style.is_small(line) != style.is_small(above) and line.gap > 1.05 * style.leading
            if line.gap > 1.3 * style.leading * max(1, line.size / style.size) or changes_size:
                yield block
                block = []
        block.append(line)
    if block:
        yield block


def is_caption(block: list[Line]) -> bool:
    """Return whether the block is the caption of a figure, table, algorithm or listing."""
    return bool(CAPTION.match(block[0].text))


def _is_prose(block: list[Line], style: Style) -> bool:
    """Return whether the block is running text: mostly words, in type that is not small."""
    if is_caption(block) or 2 * sum(map(style.is_small, block)) > len(block):
        return False
    sample = block[:12]
    # A word is counted as seven characters.
    wordy = [
        line
        for line in sample
        if 7 * len(_WORD.findall(line.text)) > 0.45 * len(line.text) or "et al" in line.text
    ]
    if any(map(_is_dense, wordy)) and 3 * len(wordy) >= len(sample):
        return True
    starts_at_margin = block[0].left < block[0].margin + 30
    ends_like_text = block[-1].text.endswith(_SENTENCE_END) or len(block[-1].text) > 25
    return starts_at_margin and ends_like_text and 2 * len(wordy) > len(sample)


def _section_style(lines: list[Line], style: Style) -> Style:
    """Return the style of a section's text, which journals may set smaller than the body, as for methods."""
    opening = lines[:MIN_SMALL_LINES]
    if len(opening) < MIN_SMALL_LINES or not opening[0].page or is_caption(opening):
        return style
    first = opening[0]
    is_small_text = style.is_small(first) and first.size > 0.72 * style.size
    if not is_small_text or not all(abs(line.size - first.size) < 0.3 for line in opening):
        return style
    if not any(map(_is_dense, opening)):
        return style
    gaps = sorted(line.gap for line in lines[1:20] if abs(line.size - first.size) < 0.3)
    return style._replace(size=first.size, leading=min(gaps[len(gaps) // 3], style.leading))


def _is_dense(line: Line) -> bool:
    """Return whether the line fills its column with text. A table's row has far fewer characters."""
    return is_full(line) and len(line.text) * line.size > 1.6 * (line.right - line.left)


def split_paragraphs(lines: list[Line], style: Style) -> Iterator[list[str]]:
    """Yield each paragraph of running text as the texts of its lines.

    An unfinished sentence goes on after a figure, a formula, or the end of a column or page.
    """
    style = _section_style(lines, style)
    paragraph: list[str] = []
    above = None
    for block in split_blocks(lines, style):
        if not _is_prose(block, style):
            continue
        for line in block:
            if above and above.text.endswith(_SENTENCE_END) and not line.text[0].islower():
                indent = line.left - (line.margin if line is block[0] else above.left)
                has_space_above = style.stands_apart(line) and line.gap < math.inf
                follows_short_line = not is_full(above) and above.right < line.right - 60
                if indent > 0.6 * style.size or has_space_above or follows_short_line:
                    yield paragraph
                    paragraph = []
            paragraph.append(line.text)
            above = line
    if paragraph:
        yield paragraph
