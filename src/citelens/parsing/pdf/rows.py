"""Merge the parts into which a PDF library splits a printed line, such as drop caps and superscripts.

Positions are in points, and a line's `y` is its baseline, counted down from the top of the page.
"""

import re
from collections.abc import Callable
from itertools import pairwise, takewhile

from citelens.parsing.pdf.lines import LONG_LINE_CHARS, Line
from citelens.parsing.pdf.superscripts import mark_superscripts, unmark_exponents
from citelens.parsing.prose.repair import SUPERSCRIPT_END, SUPERSCRIPT_START

# This matches the place at which a library has split one superscript, as in "3," and "5".
_SPLIT_SUPERSCRIPT = re.compile(f"{SUPERSCRIPT_END} ?([,–-]) ?{SUPERSCRIPT_START}")
_OPENING_NUMBERS = re.compile(r"\d+(?:[,–-]\d+)*(?![\w.])")
_WORD_END = re.compile(r"(?:[a-z]{3}|\D[.,;:])$")
MAX_DROP_CAPS = 5  # on one page


def attach_drop_caps(page: list[Line], is_word: Callable[[str], bool]) -> list[Line]:
    """Move each large initial that spans several lines to the start of the first of them.

    `is_word` tells whether the paper uses a word, which settles whether "A" or "I" stands alone.
    """
    initials = [line for line in page if len(line.text) == 1 and line.text.isupper() and line.size > 17]
    for initial in initials[:MAX_DROP_CAPS]:
        beside = [
            line
            for line in page
            if -4 < line.left - initial.right < 12
            and -3 < initial.y - line.y < 0.8 * initial.size
            and line.size < 0.6 * initial.size
            and len(line.text) > 3
        ]
        if not beside:
            continue
        first = min(beside, key=lambda line: line.y)
        word = first.text.split()[0].lower()
        stands_alone = initial.text in "AI" and not is_word(initial.text.lower() + word) and is_word(word)
        first.text = initial.text + " " * stands_alone + first.text
        for line in beside:
            line.left = initial.left
        page = [line for line in page if line is not initial]
    return page


def merge_rows(column: list[Line]) -> list[Line]:
    """Merge the parts at each height of a column into one line, with their subscripts and superscripts."""
    rows: list[list[Line]] = []
    for line in column:
        if rows and line.y - rows[-1][0].y < 0.55 * (max(line.size, rows[-1][0].size) or 10):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [_merge_parts(row) if len(row) > 1 else row[0] for row in rows]


def _raised_opening(before: Line, part: Line, main: Line) -> str:
    """Return the part if it is small and raised, or else the numbers with which it breaks into a sentence."""
    if part.size < 0.85 * main.size and part.y < main.y - 1:
        return part.text
    numbers = _OPENING_NUMBERS.match(part.text)
    is_attached = part.left < before.right + 1.5 and _WORD_END.search(before.text[-4:])
    return numbers[0] if numbers and is_attached else ""


def _merge_parts(parts: list[Line]) -> Line:
    """Extend the longest part with the others, from left to right, and return it."""
    main = max(parts, key=lambda part: len(part.text))
    # Text may be drawn twice to look bold, and the cropped labels of a figure may lie unseen under the text.
    parts = list({(part.text, round(part.left / 3)): part for part in [*parts, main]}.values())
    if len(main.text) > LONG_LINE_CHARS:
        left, right = main.left - 1, main.right + 1
        parts = [part for part in parts if part is main or not left < (part.left + part.right) / 2 < right]
    parts.sort(key=lambda part: part.left)
    texts = [parts[0].text]
    for before, part in pairwise(parts):
        if part.left > before.right + 0.8:
            texts.append(" ")
        raised = _raised_opening(before, part, main)
        if raised:
            # A part that opens with its number would pass for a footnote, so a word stands in for the line.
            texts.append(mark_superscripts(f"word{raised}", lambda _: True).removeprefix("word"))
        texts.append(part.text[len(raised) :])
    main.first_font = parts[0].first_font
    opening = list(takewhile(lambda part: part.first_font == main.first_font and not part.lead, parts))
    following = [part.lead for part in parts[len(opening) :][:1] if part.first_font == main.first_font]
    leads = [part.text for part in opening] + following
    main.lead = " ".join(leads) if len(opening) < len(parts) else ""
    main.text = unmark_exponents(_SPLIT_SUPERSCRIPT.sub(r"\1", "".join(texts)))
    main.left = parts[0].left
    main.right = max(part.right for part in parts)
    return main
