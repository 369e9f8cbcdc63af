"""Find where a PDF's reference list begins and ends, and split it into entries by its layout.

The lines come in reading order, and `style` describes the paper's body text. Lines that hold years are the
main sign of a reference list. Sizes and distances are in points.
"""

import re
from itertools import groupby, pairwise

from citelens.parsing.pdf.lines import Line, is_bold
from citelens.parsing.pdf.prose import CAPTION, is_caption, split_blocks
from citelens.parsing.pdf.style import STRONG_EMPHASIS, Style
from citelens.parsing.prose.bibliography import Entry, split_entries
from citelens.parsing.prose.numbering import APPENDIX, REFERENCES
from citelens.parsing.prose.repair import SUPERSCRIPT_END, SUPERSCRIPT_START, Joiner

_YEAR = re.compile(r"(?:19|20)\d\d")
# This matches the first entry of a numbered list, such as "[1] A. Okoro" or "1. Okoro A".
_FIRST_ENTRY = re.compile(r"\[1\] |1\. [A-Z]")
LINES_AHEAD = 70  # After a table or a figure, the list must go on within this many lines.
_REMOVE_SUPERSCRIPT_MARKS = str.maketrans("", "", SUPERSCRIPT_START + SUPERSCRIPT_END)


def cut_references(lines: list[Line], style: Style) -> tuple[list[Line], list[Line], list[Line]]:
    """Split the lines into the body, the reference list without its heading, and what follows the list."""
    heading = _find_heading(lines, style)
    if heading is None:
        return lines, [], []
    rest = lines[heading + 1 :]
    end = _find_end(rest, style)
    return lines[:heading], rest[:end], rest[end:]


def _find_heading(lines: list[Line], style: Style) -> int | None:
    """Return the index of the line just before the first entry, or None if no reference list is found."""
    candidates = [
        index
        for index, line in enumerate(lines)
        if len(line.text) < 32
        and REFERENCES.fullmatch(line.text)
        and line.text.lstrip("0123456789. ")[:1].isupper()
        and _count_years(lines[index : index + 30])
    ]

    def rank(index: int) -> tuple[int, int, int]:
        return min(3, _count_years(lines[index : index + 30])), style.emphasis(lines[index]), -index

    if candidates:
        return max(candidates, key=rank)
    # Some journals give the list no heading.
    for index in reversed(range(len(lines) // 2, len(lines))):
        if _FIRST_ENTRY.match(lines[index].text) and _count_years(lines[index : index + 12]) >= 3:
            return index - 1
    return None


def _find_end(lines: list[Line], style: Style) -> int:
    """Return how many of the lines belong to the list, which runs until the next section's heading."""
    size = sorted(line.size for line in lines[:9])[min(9, len(lines)) // 2]  # the entries' font size
    for index, line in enumerate(lines[1:], 1):
        if not style.stands_apart(line) or _YEAR.search(line.text) or not line.text[0].isalnum():
            continue
        if APPENDIX.match(line.text):
            return index
        is_heading = _stands_out(line, style, size) and len(line.text) > 6 and not CAPTION.match(line.text)
        # A table or a figure may stand inside the list.
        if is_heading and not _list_goes_on(lines[index : index + LINES_AHEAD], style, size):
            return index
    return len(lines)


def _stands_out(line: Line, style: Style, size: float) -> bool:
    """Return whether the line is larger than entries of this size, or bold, or like "A. PROOFS"."""
    if line.size > size + style.tolerance or (is_bold(line.font) and is_bold(line.first_font)):
        return True
    return line.text.isupper() and line.text.startswith(("A ", "A. ")) and "," not in line.text


def _count_years(lines: list[Line]) -> int:
    """Count the lines that hold a year."""
    return sum(bool(_YEAR.search(line.text)) for line in lines)


def _list_goes_on(lines: list[Line], style: Style, size: float) -> bool:
    """Return whether more entries of this font size follow the first line, which looks like a heading."""
    first = lines[0]
    is_large = first.size > style.size + 0.5 and style.emphasis(first) == STRONG_EMPHASIS
    if is_large and first.left < first.margin + 4:
        return False
    entry_lines = [line for line in lines if abs(line.size - size) < 0.3 and len(line.text) > 25]
    return _count_years(entry_lines) > max(3, len(entry_lines) / 5)


def read_entries(lines: list[Line], style: Style, join: Joiner) -> list[Entry]:
    """Return the list's entries as (label, text), leaving out captions and lines in another font size."""
    size = sorted(line.size for line in lines)[len(lines) // 2] if lines else 0
    lines = [line for block in split_blocks(lines, style) if not is_caption(block) for line in block]
    lines = [line for line in lines if abs(line.size - size) < 0.16 * size]
    texts = [line.text.translate(_REMOVE_SUPERSCRIPT_MARKS) for line in lines]
    # The layout is trusted only if it marks a plausible share of the lines as the starts of entries.
    for starts in (_starts_by_indent(lines), _starts_by_spacing(lines)):
        if 0.1 * len(lines) < sum(starts) < 0.7 * len(lines):
            return split_entries(texts, join, starts)
    return split_entries(texts, join)


def _starts_by_indent(lines: list[Line]) -> list[bool]:
    """Return for each line whether it begins an entry, assuming a hanging indent.

    Entries then begin at the leftmost lines of a column, unless a single entry fills the column.
    """
    starts: list[bool] = []
    for (_, margin), group in groupby(lines, lambda line: (line.page, line.margin)):
        lefts = [line.left for line in group]
        edge = min(*lefts, margin + 3) + 4
        is_filled = len(lefts) > 3 and max(lefts) < edge
        starts += [left < edge and not is_filled for left in lefts]
    return starts


def _starts_by_spacing(lines: list[Line]) -> list[bool]:
    """Return for each line whether it begins an entry, assuming extra space between entries."""
    line_spacing = sorted(line.gap for line in lines)[len(lines) // 4] if lines else 0
    pairs = pairwise(lines[:1] + lines)
    return [line.gap > 1.2 * line_spacing and not above.text.endswith((",", "-")) for above, line in pairs]
