"""Put the lines of a PDF's pages into one sequence in reading order.

Line numbers, page numbers and running headers and footers are dropped. Each page is split into one or two
columns, and parts of a line at the same height are merged. Positions are in points, and a line's `y` is its
baseline, counted down from the top of the page.
"""

import math
import re
from collections import Counter
from itertools import pairwise, takewhile
from operator import attrgetter
from typing import NamedTuple

from citelens.parsing.pdf.lines import Line, is_bold

_DIGITS = re.compile(r"[\d\s]+")
# This matches a page number such as "7", "- 7 -" or "Page 7 of 12".
_PAGE_NUMBER = re.compile(r"(?i)[-– ]*(?:page )?\d{1,5}(?: ?(?:of|/) ?\d+)?[-– ]*")
LONG_LINE_CHARS = 30  # A line with more characters than this is taken for running text.
_BY_Y = attrgetter("y")
_BY_LEFT = attrgetter("left")


class _Column(NamedTuple):
    """A column of a page, or a stretch of lines that span both columns."""

    lines: list[Line]
    margin: float  # the left edge
    width: float


def reading_order(pages: list[list[Line]]) -> list[Line]:
    """Return the upright lines in reading order, and set each one's page, margin, width and gap."""
    pages = [sorted((line for line in page if line.upright and line.text), key=_BY_Y) for page in pages]
    pages = _without_running_heads([_without_line_numbers(page) for page in pages])
    # Odd and even pages may have different margins.
    edges = [_edges([line for page in pages[side::2] for line in page]) for side in (0, 1)]
    ordered = []
    for number, page in enumerate(pages):
        left, right = edges[number % 2]
        for column, margin, width in _columns(page, left, right):
            above = -math.inf
            for line in _merge_rows(column):
                line.page = number
                line.margin = margin
                line.width = width
                line.gap = line.y - above
                above = line.y
                ordered.append(line)
    return ordered


def _without_line_numbers(page: list[Line]) -> list[Line]:
    """Drop the numbers that a manuscript prints in the margin beside its lines."""
    numbers = [line for line in page if line.text.isdigit()]
    if len(numbers) < 8:
        return page
    left, right = _edges(page)
    beside = [line for line in numbers if line.right < left - 2 or line.left > right + 2]
    dropped = set(map(id, beside)) if len(beside) >= 5 else set()
    return [line for line in page if id(line) not in dropped]


def _without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop page numbers, and the headers and footers that recur at one height but for their digits."""

    def key(line: Line) -> tuple[str, int]:
        return _DIGITS.sub("", line.text), round(line.y / 8)

    outer_lines = [page[:4] + page[4:][-4:] for page in pages]  # the first and last four of each page
    page_counts = Counter(found for lines in outer_lines for found in set(map(key, lines)))
    min_pages = max(2, len(pages) // 5)
    cleaned = []
    for page, lines in zip(pages, outer_lines, strict=True):
        dropped = set()
        for line in lines:
            from_bottom = page[-1].y - line.y
            from_edge = min(line.y - page[0].y, from_bottom)
            if _PAGE_NUMBER.fullmatch(line.text):
                # A number with text just to its right is a section's number.
                precedes_text = any(
                    abs(other.y - line.y) < 2 and 0 < other.left - line.right < 25 for other in lines
                )
                if (from_edge < 3 or from_bottom < 30) and not precedes_text:
                    dropped.add(id(line))
            elif page_counts[key(line)] >= min_pages and from_edge < 14 and not _is_heading(line, page):
                dropped.add(id(line))
        cleaned.append([line for line in page if id(line) not in dropped])
    return cleaned


def _is_heading(line: Line, page: list[Line]) -> bool:
    """Return whether the line is short, bold and large. Such a heading may recur at the top of pages too."""
    return (
        len(line.text) <= LONG_LINE_CHARS
        and is_bold(line.font)
        and line.size > page[len(page) // 2].size + 0.5
    )


def _edges(lines: list[Line]) -> tuple[float, float]:
    """Return the left and right edges of the running text, ignoring the outermost tenth of its lines."""
    long = [line for line in lines if len(line.text) > LONG_LINE_CHARS] or lines
    if not long:
        return 0, 0
    lefts = sorted(line.left for line in long)
    rights = sorted(line.right for line in long)
    return lefts[len(long) // 10], rights[-1 - len(long) // 10]


def _columns(page: list[Line], left: float, right: float) -> list[_Column]:
    """Split a page, whose text lies between `left` and `right`, into its columns in reading order.

    A line through the middle of the page, such as a wide caption, ends the two columns above it.
    """
    middle = (left + right) / 2
    long = [line for line in page if len(line.text) > LONG_LINE_CHARS]
    left_half = [line for line in long if line.right < middle + 4]
    right_half = [line for line in long if line.left > middle - 4]
    n_column_wide = sum(line.right - line.left > 0.4 * (right - left) for line in left_half + right_half)
    n_crossing = len(long) - len(left_half) - len(right_half)
    if n_column_wide < 3 or (n_column_wide < n_crossing and min(len(left_half), len(right_half)) < 4):
        return [_Column(page, left, right - left)]

    width = (right - left) / 2 - 9  # The gap between the columns is taken to be 18 points.
    left_margin = _edges(left_half)[0] if len(left_half) > 9 else left
    right_margin = _edges(right_half)[0] if len(right_half) > 9 else middle + 9
    columns: list[_Column] = []
    left_column = _Column([], left_margin, width)
    right_column = _Column([], right_margin, width)
    for line in page:
        crosses_middle = line.left < middle - 12 and line.right > middle + 12
        # A line of the left column may overshoot a little, and still belongs to that column.
        if crosses_middle and (line.left > left + 25 or line.right > middle + 45):
            if left_column.lines or right_column.lines or not columns:
                columns += [left_column, right_column, _Column([], left, right - left)]
                left_column = _Column([], left_margin, width)
                right_column = _Column([], right_margin, width)
            columns[-1].lines.append(line)
        elif line.left + line.right > 2 * middle:
            right_column.lines.append(line)
        else:
            left_column.lines.append(line)
    return [*columns, left_column, right_column]


def _merge_rows(column: list[Line]) -> list[Line]:
    """Merge the parts at each height of a column into one line, with their subscripts and superscripts."""
    rows: list[list[Line]] = []
    for line in column:
        if rows and line.y - rows[-1][0].y < 0.55 * (max(line.size, rows[-1][0].size) or 10):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [_merge_parts(row) if len(row) > 1 else row[0] for row in rows]


def _merge_parts(parts: list[Line]) -> Line:
    """Extend the longest part with the others, from left to right, and return it."""
    main = max(parts, key=lambda part: len(part.text))
    if len(main.text) > LONG_LINE_CHARS:
        # The cropped labels of a figure may lie unseen under the text, and are dropped.
        left, right = main.left - 1, main.right + 1
        parts = [part for part in parts if part is main or not left < (part.left + part.right) / 2 < right]
    parts = sorted(parts, key=_BY_LEFT)
    texts = [parts[0].text]
    for before, part in pairwise(parts):
        if part.left > before.right + 0.8:
            texts.append(" ")
        texts.append(part.text)
    main.first_font = parts[0].first_font
    opening = list(takewhile(lambda part: part.first_font == main.first_font and not part.lead, parts))
    following = [part.lead for part in parts[len(opening) :][:1] if part.first_font == main.first_font]
    leads = [part.text for part in opening] + following
    main.lead = " ".join(leads) if len(opening) < len(parts) else ""
    main.text = "".join(texts)
    main.left = parts[0].left
    main.right = max(part.right for part in parts)
    return main
