"""Running text: keep it apart from captions, tables, formulas and footnotes, and rejoin its paragraphs."""

import math
import re
from collections.abc import Iterator

from citelens.parsing.pdf.lines import Line
from citelens.parsing.pdf.style import Style, is_full
from citelens.parsing.prose.repair import LOWERED

CAPTION = re.compile(
    r"(?:Fig(?:ure|\.)|FIG(?:URE|\.)|Table|TABLE|Algorithm|Listing) ?[A-Z]?[\dIVX]+(?:\.\d+)?"
    r"(?: ?[:|]|\.(?: |$)|$| [A-Z][a-z])"
)
_WORD = re.compile(r"[a-z]{3,}")
_SENTENCE_END = (".", "?", "!", ":", ".)", ".”", LOWERED)


def blocks(lines: list[Line], style: Style) -> Iterator[list[Line]]:
    """Runs of lines with no extra space between them."""
    block: list[Line] = []
    for line in lines:
        if block:
            above = block[-1]
            shrinks = style.is_small(line) != style.is_small(above) and line.gap > 1.05 * style.leading
            if line.gap > 1.3 * style.leading * max(1, line.size / style.size) or shrinks:
                yield block
                block = []
        block.append(line)
    if block:
        yield block


def is_caption(block: list[Line]) -> bool:
    return bool(CAPTION.match(block[0].text))


def _is_prose(block: list[Line], style: Style) -> bool:
    if is_caption(block) or 2 * sum(map(style.is_small, block)) > len(block):
        return False
    wordy = [
        line
        for line in block[:12]
        if 7 * len(_WORD.findall(line.text)) > 0.45 * len(line.text) or "et al" in line.text
    ]
    # Table rows reach across the column too, but with far fewer characters.
    dense = sum(
        is_full(line) and len(line.text) * line.size > 1.6 * (line.right - line.left) for line in wordy
    )
    if dense and 3 * len(wordy) >= len(block[:12]):
        return True
    last = block[-1]
    flush = block[0].left < block[0].margin + 30
    return (
        flush
        and (last.text.endswith(_SENTENCE_END) or len(last.text) > 25)
        and 2 * len(wordy) > len(block[:12])
    )


def paragraphs(lines: list[Line], style: Style) -> Iterator[list[str]]:
    """An unfinished sentence goes on after a figure, a formula, a column or a page."""
    paragraph: list[str] = []
    above = None
    for block in blocks(lines, style):
        if not _is_prose(block, style):
            continue
        for line in block:
            if above and above.text.endswith(_SENTENCE_END) and not line.text[0].islower():
                indent = line.left - (line.margin if line is block[0] else above.left)
                spaced = style.stands_apart(line) and line.gap < math.inf
                if (
                    indent > 0.6 * style.size
                    or spaced
                    or (not is_full(above) and above.right < line.right - 60)
                ):
                    yield paragraph
                    paragraph = []
            paragraph.append(line.text)
            above = line
    if paragraph:
        yield paragraph
