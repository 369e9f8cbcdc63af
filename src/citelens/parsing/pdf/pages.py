"""Put the lines of a PDF's pages into one sequence in reading order.

Line numbers, page numbers, running heads and the first pages' sidebars are dropped. Each page is split into
columns, and parts of a line at the same height are merged. Positions are in points, and a line's `y` is its
baseline, counted down from the top of the page.
"""

import math
from collections import Counter
from functools import cache
from typing import NamedTuple

from citelens.parsing.pdf.columns import Column, PageSplitter
from citelens.parsing.pdf.lines import LONG_LINE_CHARS, Line, text_edges
from citelens.parsing.pdf.margins import without_line_numbers, without_running_heads
from citelens.parsing.pdf.rows import attach_drop_caps, merge_rows

SIDEBAR_PAGES = 2  # Only this many pages at the start may have a sidebar.
MAX_FRAMES = 24  # A document has at most this many usual frames.
MIN_FRAME_LINES = 5  # A column with fewer long lines does not show its own edges.


class _Frame(NamedTuple):
    """The edges between which a column's text is set."""

    left: float
    right: float

    def holds(self, left: float, right: float) -> bool:
        return self.left - 4 < left and right < self.right + 6


def reading_order(pages: list[list[Line]]) -> list[Line]:
    """Return the upright lines in reading order, and set each one's page, margin, width and gap."""
    pages = [[line for line in page if line.upright and line.text] for page in pages]
    pages = without_running_heads(without_line_numbers(pages))

    @cache
    def vocabulary() -> set[str]:
        return {word for page in pages for line in page if len(line.text) > 1 for word in line.text.split()}

    # Odd and even pages may have different margins.
    edges = [text_edges([line for page in pages[side::2] for line in page]) for side in (0, 1)]
    columns = []
    for number, page in enumerate(pages):
        page = attach_drop_caps(page, lambda word: word in vocabulary())
        for column in PageSplitter(page, edges[number % 2], number < SIDEBAR_PAGES).columns():
            columns.append(merge_rows(column))
            above = -math.inf
            for line in columns[-1]:
                line.page = number
                line.gap = line.y - above
                above = line.y
    frames = _usual_frames(columns)
    for column in columns:
        _set_frames(column, [*frames, _Frame(*edges[column[0].page % 2])])
    return [line for column in columns for line in column]


def _count_long(column: Column) -> int:
    return sum(len(line.text) > LONG_LINE_CHARS for line in column)


def _usual_frames(columns: list[Column]) -> list[_Frame]:
    """Return the frames that hold a fair share of the document's running text."""
    counts = Counter[_Frame]()
    for column in sorted(columns, key=_count_long, reverse=True):
        if _count_long(column) < MIN_FRAME_LINES:
            break
        left, right = text_edges(column)
        alike = (frame for frame in counts if abs(frame.left - left) < 3 and abs(frame.right - right) < 12)
        frame = next(alike, _Frame(left, right))
        if frame in counts or len(counts) < MAX_FRAMES:
            counts[frame] += _count_long(column)
    return [frame for frame, count in counts.items() if count >= min(40, counts.total() / 12)]


def _set_frames(column: Column, frames: list[_Frame]) -> None:
    """Give each line the margin and width of the frame in which it is set."""
    left, right = text_edges(column)
    frame = min((f for f in frames if f.holds(left, right)), key=lambda f: f.right - f.left, default=None)
    is_far_wider = frame and frame.right - frame.left > right - left + 50
    if frame is None or (is_far_wider and _count_long(column) >= MIN_FRAME_LINES):
        frame = _Frame(left, right)
    # Indented body text may share a page with wider tables, captions or references.
    inner_frames = [
        inner
        for inner in frames
        if frame.holds(*inner)
        and inner.left > frame.left + 40
        and sum(abs(line.left - inner.left) < 3 and line.right > inner.right - 25 for line in column) >= 2
    ]
    for line in column:
        chosen = next((inner for inner in inner_frames if inner.holds(line.left, line.right)), frame)
        line.margin = chosen.left
        line.width = chosen.right - chosen.left
