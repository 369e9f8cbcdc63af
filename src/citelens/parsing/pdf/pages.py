"""From pages of loose lines to one sequence in reading order, without what the margins hold."""

import math
import re
from collections import Counter
from itertools import pairwise
from operator import attrgetter

from citelens.parsing.pdf.lines import Line, is_bold

_DIGITS = re.compile(r"[\d\s]+")
_PAGE_NUMBER = re.compile(r"(?i)[-– ]*(?:page )?\d{1,5}(?: ?(?:of|/) ?\d+)?[-– ]*")
LONG = 30  # characters of a line that is surely running text
_BY_Y, _BY_LEFT = attrgetter("y"), attrgetter("left")


def reading_order(pages: list[list[Line]]) -> list[Line]:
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
                line.page, line.margin, line.width, line.gap = number, margin, width, line.y - above
                above = line.y
                ordered.append(line)
    return ordered


def _without_line_numbers(page: list[Line]) -> list[Line]:
    numbers = [line for line in page if line.text.isdigit()]
    if len(numbers) < 8:
        return page
    left, right = _edges(page)
    beside = [line for line in numbers if line.right < left - 2 or line.left > right + 2]
    dropped = set(map(id, beside)) if len(beside) >= 5 else set()
    return [line for line in page if id(line) not in dropped]


def _without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """A running head or foot recurs at one height, but for its digits. A page number stands outermost."""

    def key(line: Line) -> tuple[str, int]:
        return _DIGITS.sub("", line.text), round(line.y / 8)

    outer = [page[:4] + page[4:][-4:] for page in pages]
    counts = Counter(found for lines in outer for found in set(map(key, lines)))
    needed = max(2, len(pages) // 5)
    kept = []
    for page, lines in zip(pages, outer, strict=True):
        dropped = set()
        for line in lines:
            outermost = min(line.y - page[0].y, page[-1].y - line.y)
            if _PAGE_NUMBER.fullmatch(line.text):
                heads = any(abs(o.y - line.y) < 2 and 0 < o.left - line.right < 25 for o in lines)
                if (outermost < 3 or page[-1].y - line.y < 30) and not heads:
                    dropped.add(id(line))
            elif counts[key(line)] >= needed and outermost < 14 and _stands_off(line, page):
                dropped.add(id(line))
        kept.append([line for line in page if id(line) not in dropped])
    return kept


def _stands_off(line: Line, page: list[Line]) -> bool:
    """A heading can recur at the top of pages too, but it is short, bold and large."""
    return len(line.text) > LONG or not (is_bold(line.font) and line.size > page[len(page) // 2].size + 0.5)


def _edges(lines: list[Line]) -> tuple[float, float]:
    long = [line for line in lines if len(line.text) > LONG] or lines
    if not long:
        return 0, 0
    lefts, rights = sorted(line.left for line in long), sorted(line.right for line in long)
    return lefts[len(long) // 10], rights[-1 - len(long) // 10]


def _columns(page: list[Line], left: float, right: float) -> list[tuple[list[Line], float, float]]:
    """(lines, left edge, width) in reading order. A line through the middle ends the columns above it."""
    middle = (left + right) / 2
    long = [line for line in page if len(line.text) > LONG]
    lefts = [line for line in long if line.right < middle + 4]
    rights = [line for line in long if line.left > middle - 4]
    full = sum(line.right - line.left > 0.4 * (right - left) for line in lefts + rights)
    crossing = len(long) - len(lefts) - len(rights)
    if full < 3 or (full < crossing and min(len(lefts), len(rights)) < 4):
        return [(page, left, right - left)]
    width = (right - left) / 2 - 9
    margins = [
        _edges(lefts)[0] if len(lefts) > 9 else left,
        _edges(rights)[0] if len(rights) > 9 else middle + 9,
    ]
    columns: list[tuple[list[Line], float, float]] = []
    sides: tuple[list[Line], list[Line]] = ([], [])
    for line in page:
        if (
            line.left < middle - 12
            and line.right > middle + 12
            and (line.left > left + 25 or line.right > middle + 45)
        ):
            if any(sides) or not columns:
                columns += [
                    (sides[0], margins[0], width),
                    (sides[1], margins[1], width),
                    ([], left, right - left),
                ]
                sides = ([], [])
            columns[-1][0].append(line)
        else:
            sides[line.left + line.right > 2 * middle].append(line)
    return [*columns, (sides[0], margins[0], width), (sides[1], margins[1], width)]


def _merge_rows(column: list[Line]) -> list[Line]:
    """Pieces at one height are one line. Sub- and superscripts go with it."""
    rows: list[list[Line]] = []
    for line in column:
        if rows and line.y - rows[-1][0].y < 0.55 * (max(line.size, rows[-1][0].size) or 10):
            rows[-1].append(line)
        else:
            rows.append([line])
    merged = []
    for row in rows:
        main = row[0]
        if len(row) > 1:
            main = max(row, key=lambda line: len(line.text))
            # A figure's cropped labels lie unseen under the text.
            covered = (main.left - 1, main.right + 1) if len(main.text) > LONG else (0, 0)
            row = sorted(
                (x for x in row if x is main or not covered[0] < (x.left + x.right) / 2 < covered[1]),
                key=_BY_LEFT,
            )
            rest = (" " * (line.left > before.right + 0.8) + line.text for before, line in pairwise(row))
            main.text, main.first_font = row[0].text + "".join(rest), row[0].first_font
            main.left, main.right = row[0].left, max(line.right for line in row)
        merged.append(main)
    return merged
