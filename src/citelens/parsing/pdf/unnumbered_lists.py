"""Find where a PDF's reference list without numbers begins and ends, and split it into entries by its layout.

The lines come in reading order, and `style` describes the paper's body text. Lines that hold years are the
main sign of a reference list. Sizes and distances are in points.
"""

import math
import re
from itertools import groupby, pairwise

from citelens.parsing.pdf.lines import Line, is_bold
from citelens.parsing.pdf.prose import CAPTION, is_caption, split_blocks
from citelens.parsing.pdf.style import STRONG_EMPHASIS, Style
from citelens.parsing.prose.author_lists import PARTICLE, UPPER, match_authors
from citelens.parsing.prose.bibliography import END_OF_LIST, Entry, split_entries
from citelens.parsing.prose.numbering import APPENDIX
from citelens.parsing.prose.repair import Joiner
from citelens.text.names import normalize_text

_YEAR = re.compile(r"(?:19|20)\d\d")
# This matches the start of an entry that is sorted by surname, such as "Okoro, A" or "van Lind BC (2010)".
_SURNAME_FIRST = re.compile(
    rf"(?:{PARTICLE} )*[{UPPER}][\w'’-]+(?: [{UPPER}][\w'’-]+)?(?:, [{UPPER}][a-z]*[., ]| [A-Z]{{1,3}}[,. ])"
)
LINES_AHEAD = 70  # After a table or a figure, the list must go on within this many lines.
MAX_ENTRY_LINES = 10  # In a list without a heading, entries begin at most this many lines apart.
MIN_UNHEADED_ENTRIES = 6


def count_years(lines: list[Line]) -> int:
    """Count the lines that hold a year."""
    return sum(bool(_YEAR.search(line.text)) for line in lines)


def find_unheaded_start(lines: list[Line]) -> int | None:
    """Return the first line of the longest run of entries in alphabetical order, or None if it is short."""
    runs: list[list[int]] = []
    for index in range(len(lines) // 3, len(lines)):
        line = lines[index]
        if (
            _SURNAME_FIRST.match(line.text)
            and line.left < line.margin + 20
            and count_years(lines[index : index + 5])
        ):
            if not runs or index - runs[-1][-1] > MAX_ENTRY_LINES:
                runs.append([])
            runs[-1].append(index)
    run = max(runs, key=len, default=[])
    names = [normalize_text(lines[index].text[:8]) for index in run]
    n_in_order = sum(name <= following for name, following in pairwise(names))
    return run[0] if n_in_order >= max(MIN_UNHEADED_ENTRIES - 1, 0.7 * len(run)) else None


def find_end(lines: list[Line], style: Style) -> int:
    """Return how many of the lines belong to the list, which runs until the next section's heading."""
    if not lines:
        return 0
    size = sorted(line.size for line in lines[:9])[min(9, len(lines)) // 2]  # the entries' font size
    for index, line in enumerate(lines[1:], 1):
        if END_OF_LIST.match(line.text):
            # A publisher's note may stand at the foot of the list's first column.
            if not _list_goes_on(lines[index : index + LINES_AHEAD], style, size, min_years=8):
                return index
        elif style.stands_apart(line) and not _YEAR.search(line.text) and line.text[0].isalnum():
            if APPENDIX.match(line.text):
                return index
            is_heading = (
                _stands_out(line, style, size) and len(line.text) > 6 and not CAPTION.match(line.text)
            )
            # A table or a figure may stand inside the list.
            if is_heading and not _list_goes_on(lines[index : index + LINES_AHEAD], style, size, min_years=4):
                return index
    return len(lines)


def _stands_out(line: Line, style: Style, size: float) -> bool:
    """Return whether the line is larger than entries of this size, or bold, or like "A. PROOFS"."""
    if line.size > size + style.tolerance or (is_bold(line.font) and is_bold(line.first_font)):
        return True
    return line.text.isupper() and line.text.startswith(("A ", "A. ")) and "," not in line.text


def _list_goes_on(lines: list[Line], style: Style, size: float, min_years: int) -> bool:
    """Return whether more entries of this font size follow the first line, which looks like a heading."""
    first = lines[0]
    is_large = first.size > style.size + 0.5 and style.emphasis(first) == STRONG_EMPHASIS
    if is_large and first.left < first.margin + 4:
        return False
    entry_lines = [line for line in lines if abs(line.size - size) < 0.3 and len(line.text) > 25]
    return count_years(entry_lines) >= max(min_years, len(entry_lines) // 5 + 1)


def read_unnumbered(lines: list[Line], style: Style, join: Joiner) -> list[Entry]:
    """Return the list's entries as (label, text), leaving out captions and lines in another font size."""
    size = sorted(line.size for line in lines)[len(lines) // 2] if lines else 0
    lines = [line for block in split_blocks(lines, style) if not is_caption(block) for line in block]
    lines = [line for line in lines if abs(line.size - size) < 0.16 * size]
    entries = split_entries([line.text for line in lines], join, _entry_starts(lines))
    # Tables and the labels of figures may follow the list with no heading of their own.
    last = max(
        (index for index, (label, text) in enumerate(entries) if label or _YEAR.search(text)), default=-1
    )
    return [entry for index, entry in enumerate(entries) if index <= last or match_authors(entry[1])]


def _entry_starts(lines: list[Line]) -> list[bool] | None:
    """Return for each line whether it begins an entry, or None if the layout does not show it."""
    hanging = _starts_by_indent(lines)
    spaced = _starts_by_spacing(lines)
    # A list of short entries has one on nearly every line, and then nearly every line has a year.
    most = max(0.7 * len(lines), 1.1 * count_years(lines))
    if 0.1 * len(lines) < sum(hanging) < most:
        at_margin = [line for line, starts in zip(lines, hanging, strict=True) if starts]
        indented = [line for line, starts in zip(lines, hanging, strict=True) if not starts]
        if _share_of_names(indented) > max(0.6, 2 * _share_of_names(at_margin)):  # First lines are indented.
            return [not starts for starts in hanging]
        return hanging
    return spaced if 0.1 * len(lines) < sum(spaced) < most else None


def _share_of_names(lines: list[Line]) -> float:
    return sum(bool(_SURNAME_FIRST.match(line.text)) for line in lines) / max(1, len(lines))


def _starts_by_indent(lines: list[Line]) -> list[bool]:
    """Return for each line whether it begins an entry, assuming a hanging indent.

    Entries then begin at the leftmost lines of a column, unless a single entry fills the column.
    """
    starts: list[bool] = []
    for (_, margin), group in groupby(lines, lambda line: (line.page, line.margin)):
        column = list(group)
        edge = min(*(line.left for line in column), margin + 3) + 4
        is_filled = len(column) > 3 and max(line.left for line in column) < edge
        is_filled = is_filled and count_years(column) < 0.9 * len(column)
        starts += [line.left < edge and not is_filled for line in column]
    return starts


def _starts_by_spacing(lines: list[Line]) -> list[bool]:
    """Return for each line whether it begins an entry, assuming extra space between entries."""
    line_spacing = sorted(line.gap for line in lines)[len(lines) // 4] if lines else 0
    return [
        line.gap > 1.2 * line_spacing
        and not above.text.endswith((",", "-"))
        and (line.gap < math.inf or not line.text[0].islower())
        for above, line in pairwise(lines[:1] + lines)
    ]
