"""Find the abstract among a PDF's lines, which are in reading order and begin below the title.

The abstract follows its heading. Without one, it is the first paragraph, if its type or its place sets that
apart from the body. It runs until the type changes for good, or keywords or the first section begin.
`style` describes the body text, and sizes and distances are in points.
"""

import re
from itertools import takewhile
from typing import NamedTuple

from citelens.parsing.pdf.abstract_extent import NOTE, PART, collect_abstract
from citelens.parsing.pdf.front_pages import FrontPages
from citelens.parsing.pdf.heading_lines import count_lowercase_words
from citelens.parsing.pdf.lines import Line
from citelens.parsing.pdf.prose import CAPTION
from citelens.parsing.pdf.short_sidebars import free_abstract_heading, without_sidebar
from citelens.parsing.pdf.style import Style
from citelens.parsing.prose.numbering import ABSTRACT, AFTER_ABSTRACT, INTRODUCTION
from citelens.parsing.prose.repair import SUPERSCRIPT, Joiner

# This matches signs that a paragraph holds a licence, an address or a grant, and so is no abstract.
_NO_ABSTRACT = re.compile(
    r"(?i)creative ?commons|licen[sc]e|copyright|©|all rights|@|correspond\w+ (?:to|author|should)|to cite"
    r"|contributed equally|terms (?:of use|and conditions)|downloaded|manuscript|urheberrecht"
    r"|(?:work|research|study) (?:was|is) (?:\w+ )?(?:supported|funded)"
)
N_PAGES = 3  # The abstract lies within this many pages from the title on.
MAX_LINES = 600  # It also lies within this many lines.
MIN_CHARS = 60  # A heading with less text under it is a label or an entry of the contents.
MAX_LINES_BEFORE_BODY = 40  # of keywords and footnotes, between an abstract and the introduction


class Abstract(NamedTuple):
    """An abstract's text, and the lines that follow it."""

    text: str
    body: list[Line]


def read_abstract(lines: list[Line], pages: FrontPages, style: Style, join: Joiner) -> Abstract:
    """Return the abstract, whose text is empty if the paper opens with its body."""
    lines = free_abstract_heading(lines, pages)
    front = [line for line in lines[:MAX_LINES] if line.page < lines[0].page + N_PAGES]
    introduction = next((i for i, line in enumerate(front) if INTRODUCTION.fullmatch(line.text)), len(front))
    indices = _under_a_heading(front, introduction, style)
    if not indices:
        start = next((index for index in range(introduction) if _opens_paragraph(front, index, style)), None)
        if start is None:
            return Abstract("", lines)
        indices = collect_abstract(front, start, style, has_heading=False)
        precedes_introduction = introduction < min(len(front), indices[-1] + MAX_LINES_BEFORE_BODY)
        if not precedes_introduction and not _is_set_apart([front[index] for index in indices], style):
            return Abstract("", lines[start:])
    abstract = [front[index] for index in indices]
    second_column = _second_column(abstract, front[indices[-1] + 1 :])
    taken = set(map(id, second_column))
    body = [line for line in lines[indices[-1] + 1 :] if id(line) not in taken]
    return Abstract(_text(without_sidebar(abstract, pages) + second_column, join), body)


def _text(abstract: list[Line], join: Joiner) -> str:
    """Join the abstract's lines, without its heading, its superscripts, and a notice on its last line."""
    text = SUPERSCRIPT.sub("", join([line.text for line in abstract]))
    # After a heading on a line of its own, the abstract may itself begin with the word "Abstract".
    if not re.match(r"Abstract [a-z]{3}", text):
        text = ABSTRACT.sub("", text)
    return re.split(r"(?<=\.) (?:©|Copyright ©|Key ?[Ww]ords ?:)", text)[0].strip()


def _under_a_heading(lines: list[Line], introduction: int, style: Style) -> list[int]:
    """Return the indices of the lines of an abstract that has a heading, or none."""
    # A "Summary" on a later page than the introduction is a section.
    headings = [
        index
        for index, line in enumerate(lines)
        if ABSTRACT.match(line.text) and (index < introduction or line.page <= lines[introduction].page)
    ]
    # A paper in two languages is compared with others by its English abstract.
    for heading in sorted(headings, key=lambda index: not re.match(r"(?i)\W*a ?b", lines[index].text)):
        start = _first_line(lines, heading)
        indices = [] if start is None else collect_abstract(lines, start, style, has_heading=True)
        if sum(len(lines[index].text) for index in indices) > MIN_CHARS:
            return indices
    return []


def _first_line(lines: list[Line], heading: int) -> int | None:
    """Return the index of the first line of text, which may be the heading's own, or None."""
    if len(ABSTRACT.sub("", lines[heading].text)) > 10:
        return heading
    for index, line in enumerate(lines[heading + 1 : heading + 15], heading + 1):
        is_text = count_lowercase_words(line.text) > 1 and line.right > lines[heading].left
        if PART.match(line.text) or (is_text and not AFTER_ABSTRACT.match(line.text)):
            return index
    return None


def _opens_paragraph(lines: list[Line], index: int, style: Style) -> bool:
    """Return whether a paragraph of running text begins at this line, or just after it if it is a label."""
    if len(lines[index].text) < 25 and PART.match(lines[index].text) and index + 1 < len(lines):
        index += 1
    line = lines[index]
    if len(line.text) <= 25 or line.text[0].islower() or line.size < 0.7 * style.size:
        return False
    if any(pattern.match(line.text) for pattern in (NOTE, CAPTION, AFTER_ABSTRACT)):
        return False
    above = lines[index - 1]
    is_close = index > 0 and above.font == line.font and line.gap < 1.4 * line.size
    if is_close and count_lowercase_words(above.text) > 4:
        return False  # This is the middle of a paragraph that was passed over.
    following = takewhile(
        lambda below: abs(below.size - line.size) <= 0.13 * line.size and below.gap <= 2.8 * line.size,
        lines[index + 1 : index + 6],
    )
    text = " ".join([line.text, *(below.text for below in following)])
    # Affiliations are mostly capitalised.
    opens_in_prose = count_lowercase_words(line.text) > 0.4 * line.text.count(" ")
    is_prose = count_lowercase_words(text) > max(22, 0.6 * text.count(" "))
    return opens_in_prose and is_prose and not _NO_ABSTRACT.search(text)


def _is_set_apart(abstract: list[Line], style: Style) -> bool:
    """Return whether the lines differ from the body's in their size, font or width."""
    widest = max(abstract, key=lambda line: line.right - line.left)
    return (
        abs(widest.size - style.size) > 0.3
        or 2 * sum(line.font in style.fonts for line in abstract) < len(abstract)
        or abs(widest.right - widest.left - style.width) > 0.06 * style.width
    )


def _second_column(abstract: list[Line], later: list[Line]) -> list[Line]:
    """Return the rest of an abstract in two columns, if the reading order puts the body's start between."""
    first, last = abstract[0], abstract[-1]
    to_the_right = (i for i, line in enumerate(later) if line.page == first.page and line.left > first.right)
    index = next((i for i in to_the_right if abs(later[i].y - first.y) < 3), None)
    if index is None or (last.text.endswith(".") and last.right < first.right - 15):
        return []
    top = later[index]
    beside = list(takewhile(lambda line: line.page == top.page and line.y < last.y + 3, later[index:]))
    is_alike = abs(top.size - first.size) < 0.3 and len(beside) >= len(abstract) - 2
    ends_there = all(line.gap > 2.2 * top.size for line in later[index + len(beside) :][:1])
    is_text = beside[-1].text.endswith(".") and not any(CAPTION.match(line.text) for line in beside)
    return beside if is_alike and ends_there and is_text else []
