"""Drop what a page's margins hold: line numbers, page numbers, and running headers and footers.

Positions are in points, and a line's `y` is its baseline, counted down from the top of the page.
"""

import re
from collections import Counter
from itertools import pairwise

from citelens.parsing.pdf.lines import LONG_LINE_CHARS, Line, is_bold, text_edges

_DIGITS = re.compile(r"[\d\s]+")
# This matches a page number such as "7", "- 7 -" or "Page 7 of 12".
_PAGE_NUMBER = re.compile(r"(?i)[-– ]*(?:page )?\d{1,5}(?: ?(?:of|/) ?\d+)?[-– ]*")
OUTER_LINES = 7  # A header or a footer has at most this many lines or parts of lines.
MIN_LINE_NUMBERS = 4  # This many numbers must count up in a margin.


def without_line_numbers(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop the numbers that a manuscript prints beside its lines.

    The labels of a reference list count up too, but only on a few pages, and not with every line.
    """
    numbers = [_line_numbers(page) for page in pages]
    if sum(map(bool, numbers)) < len(pages) / 3:
        return pages
    # A page of few lines has too few numbers to tell, so they are known by their place on the other pages.
    places = Counter(round(line.right / 3) for page in numbers for line in page)
    dropped = {id(line) for page in numbers for line in page}

    def is_line_number(line: Line) -> bool:
        return line.text.isdecimal() and (id(line) in dropped or places[round(line.right / 3)] > 20)

    return [[line for line in page if not is_line_number(line)] for page in pages]


def _line_numbers(page: list[Line]) -> list[Line]:
    """Return the numbers outside the page's text, if they count its lines one by one or five by five."""
    numbers = [line for line in page if line.text.isdecimal() and len(line.text) < 6]
    if len(numbers) < MIN_LINE_NUMBERS:
        return []
    left, right = text_edges(page)
    found = []
    for side in ([n for n in numbers if n.right < left - 2], [n for n in numbers if n.left > right + 2]):
        side.sort(key=lambda line: line.y)
        steps = [(int(below.text) - int(above.text), below.y - above.y) for above, below in pairwise(side)]
        n_regular = sum(step in (1, 5) and distance < 34 * step for step, distance in steps)
        if n_regular >= max(MIN_LINE_NUMBERS - 1, len(steps) / 2):
            found += side
    return found


def without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop page numbers, and the headers and footers that recur at one height but for their digits."""
    by_height = [sorted(page, key=lambda line: line.y) for page in pages]
    margins = [
        (_outer_lines(page[:OUTER_LINES]), _outer_lines(page[: -OUTER_LINES - 1 : -1])) for page in by_height
    ]
    page_counts = Counter(
        key
        for top, bottom in margins
        for key in {
            (text, round(line.y / 3) + shift)
            for line, texts in top + bottom
            for text in texts
            for shift in (-1, 0, 1)
        }
    )
    min_pages = max(2, min(len(pages) // 5, 5))
    dropped = set()
    for page, top_and_bottom in zip(by_height, margins, strict=True):
        for margin in top_and_bottom:
            outer = [line for line, _ in margin]
            edge = outer[0].y if outer else 0  # This moves inwards with each line that is dropped.
            for line, texts in margin:
                if _PAGE_NUMBER.fullmatch(line.text):
                    is_outermost = abs(line.y - edge) < 3 or page[-1].y - line.y < 30
                    is_running = is_outermost and not _precedes_text(line, outer)
                else:
                    n_pages = max(page_counts[text, round(line.y / 3)] for text in texts)
                    is_near_edge = n_pages >= min_pages and abs(line.y - edge) < 45
                    is_running = is_near_edge and _recurs_enough(line, page, n_pages, len(pages))
                if is_running:
                    dropped.add(id(line))
                    edge = line.y
    return [[line for line in page if id(line) not in dropped] for page in pages]


def _outer_lines(lines: list[Line]) -> list[tuple[Line, tuple[str, str]]]:
    """Give each line its text and its whole row's, without digits. A row is in parts on only some pages."""
    texts = sorted((line.left, line.y, _DIGITS.sub("", line.text), id(line)) for line in lines)
    own_texts = {key: text for _, _, text, key in texts}
    return [
        (line, (own_texts[id(line)], "".join([text for _, y, text, _ in texts if abs(y - line.y) < 2])))
        for line in lines
    ]


def _recurs_enough(line: Line, page: list[Line], n_recurrences: int, n_pages: int) -> bool:
    """Return whether the line is on too many pages to be a heading, or a reference's last line, "(2010)."."""
    if n_recurrences >= max(3, n_pages / 3):
        return True
    return sum(map(str.isalpha, line.text)) > 3 and not _is_heading(line, page)


def _precedes_text(number: Line, lines: list[Line]) -> bool:
    """Return whether text stands just right of the number, which is then a section's number or a label."""
    return any(abs(other.y - number.y) < 2 and 0 < other.left - number.right < 25 for other in lines)


def _is_heading(line: Line, page: list[Line]) -> bool:
    """Return whether the line is short, bold and large. Such a heading may recur at the top of pages too."""
    return (
        len(line.text) <= LONG_LINE_CHARS
        and is_bold(line.font)
        and line.size > page[len(page) // 2].size + 0.5
    )
