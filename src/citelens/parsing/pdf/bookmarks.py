"""Find the lines on which a PDF's bookmarks are printed as headings.

A bookmark that is printed nowhere, or only inside a sentence, is ignored.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz import fuzz

from citelens.parsing.pdf.heading_lines import MAX_HEADING_LINES, Heading, lists_contents
from citelens.parsing.pdf.lines import Line
from citelens.parsing.pdf.properties import Bookmark
from citelens.parsing.pdf.prose import CAPTION
from citelens.parsing.pdf.style import Style, is_full
from citelens.parsing.prose.numbering import ABSTRACT
from citelens.text.names import normalize_text

# This matches a number such as "2.1 | ", "IV. " or "3) ", or a bullet. The group is the number.
_NUMBER = re.compile(
    r"(?:(\d{1,2}(?:\.\d{1,2})*|[IVX]{1,5}(?:-[A-Z]\d?)?(?=[. ])|"
    r"[A-Z](?:\.\d{1,2})+|[A-Z](?=\.))[.)]?[\s|]+|[■▪●] ?)?"
)
KEY_LETTERS = 4  # Lines are looked up by this many of their first letters.
MAX_TRIES = 30  # lines for one bookmark, in each direction


def find_bookmarked(lines: list[Line], style: Style, bookmarks: Sequence[Bookmark]) -> dict[int, Heading]:
    """Return the headings that the bookmarks name, by the index of their first line."""
    if not bookmarks:
        return {}
    starts = defaultdict[str, list[int]](list)
    for index, line in enumerate(lines):
        may_open = style.stands_apart(line) or style.emphasis(line) or line.lead
        if may_open and not line.text[0].islower() and not lists_contents(line):
            starts[normalize_text(_without_number(line.text)[:12])[:KEY_LETTERS]].append(index)
    headings: dict[int, Heading] = {}
    found: dict[str, int] = {}  # the last line on which each title was found
    position = 0
    for bookmark in bookmarks:
        title = _without_number(bookmark.title.strip())
        wanted = normalize_text(title)
        if len(wanted) < KEY_LETTERS or CAPTION.match(title) or ABSTRACT.fullmatch(title):
            continue
        # The search begins at the previous bookmark's heading, as the same words may head several sections.
        indices = starts[wanted[:KEY_LETTERS]]
        first = bisect_left(indices, position)
        for index in indices[first : first + MAX_TRIES] + indices[: min(first, MAX_TRIES)]:
            if index not in headings and (heading := _printed_at(lines, index, wanted, style)):
                # Widely spaced capitals may be read with spaces between them.
                if len(heading.texts) == 1 and heading.texts[0].replace(" ", "") == title.replace(" ", ""):
                    heading = heading._replace(texts=[title])
                headings[index] = heading._replace(level=bookmark.level)
                position = found[wanted] = index
                break
        else:
            # The parts of a structured abstract have bookmarks too, which took the sections of their names.
            if wanted in found:
                earlier = headings[found[wanted]]
                headings[found[wanted]] = earlier._replace(level=min(earlier.level, bookmark.level))
    return dict(sorted(headings.items()))


def _without_number(text: str) -> str:
    return _NUMBER.sub("", text, count=1)


def _printed_at(lines: list[Line], index: int, wanted: str, style: Style) -> Heading | None:
    """Return the heading that begins on this line, if its letters are the wanted ones."""
    first = lines[index]
    number = _NUMBER.match(first.text)
    assert number
    if first.size < 0.7 * style.size or not (style.sets_off(first) or number[1] or not is_full(first)):
        return None
    texts: list[str] = []
    letters = ""
    for line in lines[index : index + MAX_HEADING_LINES]:
        text = line.text if texts else line.text[number.end() :]
        whole = letters + normalize_text(text)
        if fuzz.ratio(whole, wanted) > 92 and len(whole) > len(wanted) - 3:
            return Heading([*texts, text.rstrip(".: ")], number=number[1])
        if len(whole) > len(wanted):
            for stop in re.finditer(r"[.:?—] ?", text):
                if fuzz.ratio(letters + normalize_text(text[: stop.start()]), wanted) > 94:
                    return Heading([*texts, text[: stop.start()]], text[stop.end() :], number[1])
            return None
        texts.append(text)
        letters = whole
    return None
