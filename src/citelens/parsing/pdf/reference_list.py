"""Where a PDF's reference list begins and ends, and which of its lines begin entries."""

import re
from itertools import groupby, pairwise

from citelens.parsing.pdf.lines import Line, is_bold
from citelens.parsing.pdf.prose import CAPTION, blocks, is_caption
from citelens.parsing.pdf.style import Style
from citelens.parsing.prose.bibliography import Entry, split_entries
from citelens.parsing.prose.numbering import APPENDIX, REFERENCES
from citelens.parsing.prose.repair import LOWERED, RAISED, Joiner

_YEAR = re.compile(r"(?:19|20)\d\d")
LINES_AHEAD = 70  # in which the list must go on after a table or a figure
_UNMARK = str.maketrans("", "", RAISED + LOWERED)


def cut_references(lines: list[Line], style: Style) -> tuple[list[Line], list[Line], list[Line]]:
    """The body, the reference list, and what follows it."""
    named = (i for i, line in enumerate(lines) if len(line.text) < 32 and REFERENCES.fullmatch(line.text))
    starts = [
        i for i in named if lines[i].text.lstrip("0123456789. ")[:1].isupper() and _years(lines[i : i + 30])
    ]
    start = max(
        starts, key=lambda i: (min(3, _years(lines[i : i + 30])), style.emphasis(lines[i]), -i), default=None
    )
    if start is None:  # some journals give the list no heading
        firsts = (
            i
            for i in reversed(range(len(lines) // 2, len(lines)))
            if re.match(r"\[1\] |1\. [A-Z]", lines[i].text)
        )
        start = next((i - 1 for i in firsts if _years(lines[i : i + 12]) >= 3), None)
    if start is None:
        return lines, [], []
    listed = lines[start + 1 :]
    size = sorted(line.size for line in listed[:9])[min(9, len(listed)) // 2]
    for end, line in enumerate(listed):
        if style.stands_apart(line) and not _YEAR.search(line.text) and line.text[0].isalnum():
            heavier = line.size > size + style.tolerance or (is_bold(line.font) and is_bold(line.first_font))
            heavier = heavier or (
                line.text.isupper() and line.text.startswith(("A ", "A. ")) and "," not in line.text
            )
            opens = APPENDIX.match(line.text) or (
                heavier and len(line.text) > 6 and not CAPTION.match(line.text)
            )
            # A table or a figure may stand inside the list.
            ahead = listed[end : end + LINES_AHEAD]
            if opens and end and (APPENDIX.match(line.text) or not _list_goes_on(ahead, style, size)):
                return lines[:start], listed[:end], listed[end:]
    return lines[:start], listed, []


def _years(lines: list[Line]) -> int:
    return sum(bool(_YEAR.search(line.text)) for line in lines)


def _list_goes_on(lines: list[Line], style: Style, size: float) -> bool:
    if (
        lines[0].size > style.size + 0.5
        and style.emphasis(lines[0]) == 2
        and lines[0].left < lines[0].margin + 4
    ):
        return False
    own = [line for line in lines if abs(line.size - size) < 0.3 and len(line.text) > 25]
    return _years(own) > max(3, len(own) / 5)


def read_entries(lines: list[Line], style: Style, join: Joiner) -> list[Entry]:
    size = sorted(line.size for line in lines)[len(lines) // 2] if lines else 0
    kept = [line for block in blocks(lines, style) if not is_caption(block) for line in block]
    kept = [line for line in kept if abs(line.size - size) < 0.16 * size]
    shown = (
        starts
        for starts in (_outdented(kept), _spaced(kept))
        if 0.1 * len(kept) < sum(starts) < 0.7 * len(kept)
    )
    return split_entries([line.text.translate(_UNMARK) for line in kept], join, next(shown, None))


def _outdented(lines: list[Line]) -> list[bool]:
    """With a hanging indent, entries begin at the leftmost lines of a column, unless one entry fills it."""
    starts: list[bool] = []
    for (_, margin), group in groupby(lines, lambda line: (line.page, line.margin)):
        lefts = [line.left for line in group]
        edge = min(*lefts, margin + 3) + 4
        is_filled = len(lefts) > 3 and max(lefts) < edge
        starts += [left < edge and not is_filled for left in lefts]
    return starts


def _spaced(lines: list[Line]) -> list[bool]:
    usual = sorted(line.gap for line in lines)[len(lines) // 4] if lines else 0
    pairs = pairwise(lines[:1] + lines)
    return [line.gap > 1.2 * usual and not above.text.endswith((",", "-")) for above, line in pairs]
