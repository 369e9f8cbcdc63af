"""Arrange the text of a PDF's first pages by position, for finding the title, the authors and the DOI.

The reading order does not serve here: it drops sidebars and footers, and merges authors who stand side by
side. A block is a stack of lines of one size. Distances are in points, and `y` counts down the page.
"""

from collections import defaultdict
from functools import cached_property
from operator import attrgetter

from citelens.parsing.pdf.lines import Line
from citelens.parsing.pdf.margins import without_line_numbers
from citelens.parsing.pdf.rows import merge_rows

N_FRONT_PAGES = 3  # A cover sheet and a page of highlights may come before the paper's first page.
MAX_PARTS = 600  # Only this many parts of a page are arranged. A page with more holds a figure or a table.
Block = list[Line]
_FIELDS = attrgetter(*Line.__slots__)


class FrontPages:
    """The first pages of a PDF, each arranged when it is first asked for."""

    def __init__(self, pages: list[list[Line]]) -> None:
        # Finding the reading order changes lines in place, so they are copied.
        first_pages = pages[:N_FRONT_PAGES]
        upright = [[_copy(line) for line in page if line.upright and line.text] for page in first_pages]
        self.parts = without_line_numbers(upright)
        self._lines: dict[int, list[Line]] = {}

    def __len__(self) -> int:
        return len(self.parts)

    def lines(self, page: int) -> list[Line]:
        """Return a page's lines from the top down. Text with a wide space in it makes two lines."""
        if page not in self._lines:
            self._lines[page] = _join_parts(self.parts[page][:MAX_PARTS], page)
        return self._lines[page]

    def parts_of(self, row: Line) -> list[Line]:
        """Return the lines that the reading order has merged into this one, or none if its page is later."""
        lines = self.lines(row.page) if row.page < len(self) else []
        parts = (line for line in lines if abs(line.y - row.y) < 0.55 * row.size and overlaps(line, row))
        return sorted(parts, key=lambda part: part.left)

    @cached_property
    def common_words(self) -> set[str]:
        """Return the words that these pages write in lower case, which names never are."""
        words = {word for page in self.parts for line in page for word in line.text.split()}
        return {word.rstrip(".,") for word in words if word.islower()}


def _copy(line: Line) -> Line:
    return Line(*_FIELDS(line))  # This is several times as fast as `copy.copy`.


def _join_parts(parts: list[Line], page: int) -> list[Line]:
    """Merge the parts that follow each other closely at one height."""
    runs: list[list[Line]] = []
    by_height = defaultdict[int, list[tuple[Line, list[Line]]]](list)
    for part in sorted(parts, key=lambda part: part.left):
        band = int(part.y // 8)
        for first, run in by_height[band] + by_height[band - 1] + by_height[band + 1]:
            size = max(part.size, first.size) or 10
            is_mark = part.size < 0.8 * first.size and len(part.text) < 9  # An icon may stand before it.
            max_gap = 16 if is_mark else max(7, 0.55 * size)
            if abs(part.y - first.y) < 0.55 * size and part.left - run[-1].right < max_gap:
                if part.right > run[-1].right:  # A mark may lie above the middle of a longer part.
                    run.append(part)
                break
        else:
            runs.append([part])
            by_height[band].append((part, runs[-1]))
    lines = [line for run in runs for line in merge_rows(sorted(map(_copy, run), key=lambda part: part.y))]
    for line in lines:
        line.page = page
    return sorted(lines, key=lambda line: (round(line.y / 3), line.left))


def overlaps(one: Line, other: Line) -> bool:
    """Return whether one line stands above or below some part of the other."""
    return one.left < other.right and other.left < one.right


def split_into_blocks(lines: list[Line], max_spacing: float) -> list[Block]:
    """Stack the lines whose baselines are at most `max_spacing` times their size apart."""
    blocks: list[Block] = []
    for line in lines:
        for block in reversed(blocks[-12:]):
            above = block[-1]
            if overlaps(above, line) and above.y < line.y - 3:
                is_close = line.y - above.y < max_spacing * (max(line.size, above.size) or 12)
                if is_close and _have_one_size(above, line):
                    block.append(line)
                else:
                    blocks.append([line])
                break
        else:
            blocks.append([line])
    return blocks


def _have_one_size(one: Line, other: Line) -> bool:
    """Compare two lines' sizes. Text in capitals may be in small capitals, whose sizes differ more."""
    tolerance = 0.085 if one.font == other.font else 0.07
    if one.text.isupper() and other.text.isupper():
        tolerance = 0.22
    return abs(one.size - other.size) <= tolerance * max(one.size, other.size)
