"""Give a level to each of a PDF's headings that has no number to tell it.

A heading is top-level if the bookmarks say so, or if it is set like the known top-level ones. Otherwise it is
one level below the last heading that is numbered or more prominent. `style` describes the body text.
"""

import re
from itertools import pairwise
from statistics import mode

from citelens.parsing.pdf.heading_lines import Heading
from citelens.parsing.pdf.lines import Line
from citelens.parsing.pdf.style import STRONG_EMPHASIS, Style
from citelens.parsing.pdf.unnumbered_headings import Appearance
from citelens.parsing.prose.numbering import APPENDIX, STANDARD_HEADING

# This matches the main sections of an empirical paper. The group is there for those that have subsections.
_MAIN_SECTION = re.compile(
    r"(?i)((?:(?:materials?|patients|subjects) and )?methods(?:/design)?|results(?: and discussion)?)"
    r"|discussion|conclusions?"
)


def with_levels(
    headings: dict[int, Heading],
    numbered: set[int],
    bookmarked: dict[int, Heading],
    lines: list[Line],
    style: Style,
) -> dict[int, Heading]:
    """Return the headings, which are in order and keyed by the index of their first line, with levels."""
    looks = {index: Appearance.of(lines[index], heading) for index, heading in headings.items()}
    is_top_level = _top_level_by_type(headings, looks, numbered, lines, style)
    if not numbered:
        is_top_level |= _top_level_by_name(headings, is_top_level)
        for index, is_high in _top_level_by_bookmarks(bookmarked).items():
            # A main section may have been taken for the part of the abstract that has its name.
            is_main = is_top_level[index] and _MAIN_SECTION.fullmatch(headings[index].texts[0])
            is_top_level[index] = is_high or bool(is_main)
    parent_level = 1
    open_looks: list[Appearance] = []  # of the unnumbered subsections around the current line
    levelled = {}
    for index, heading in headings.items():
        if index in numbered:
            parent_level, open_looks = heading.level, []
        elif is_top_level[index]:
            parent_level, open_looks = 1, []
        else:
            look = looks[index]
            open_looks = [*(outer for outer in open_looks if outer.prominence > look.prominence), look]
        levelled[index] = heading._replace(level=parent_level + len(open_looks))
    return levelled


def _is_standard(heading: Heading) -> bool:
    return bool(STANDARD_HEADING.fullmatch(heading.texts[0]))


def _top_level_by_type(
    headings: dict[int, Heading],
    looks: dict[int, Appearance],
    numbered: set[int],
    lines: list[Line],
    style: Style,
) -> dict[int, bool]:
    """Return whether each heading is set like the top-level ones.

    Those are the numbered top-level ones, or else standard ones such as "Results", or else the largest.
    """
    if not headings:
        return {}
    examples = [index for index in numbered if headings[index].level == 1]
    examples = examples or [index for index, heading in headings.items() if _is_standard(heading)]
    top = mode(looks[index] for index in examples) if examples else max(looks.values())
    among_numbered = range(min(numbered, default=0), max(numbered, default=0))
    is_top_level = {}
    for index, heading in headings.items():
        look = looks[index]
        is_strong = look.stands_alone and style.emphasis(lines[index]) == STRONG_EMPHASIS
        is_standard = is_strong and _is_standard(heading)
        has_font = top.font in (look.font, lines[index].first_font) or look.is_uppercase
        is_alike = look.prominence == top.prominence and (has_font or is_standard)
        if index in among_numbered:
            is_top_level[index] = is_standard and is_alike
        else:
            is_large = look.size > top.size - 1.5 and look.is_uppercase >= top.is_uppercase
            is_appendix = bool(APPENDIX.match(heading.texts[0]))
            is_top_level[index] = (is_standard and (bool(numbered) or is_large)) or is_alike or is_appendix
    return is_top_level


def _top_level_by_name(headings: dict[int, Heading], by_type: dict[int, bool]) -> dict[int, bool]:
    """Return what the names of the main sections settle, since manuscripts set their headings carelessly.

    "Methods", "Results" and "Discussion" are top-level if the paper has each of them once. What lies between
    the methods or the results and the next main section is not, if no subsection there has a type of its own.
    """
    matches = {index: _MAIN_SECTION.fullmatch(heading.texts[0]) for index, heading in headings.items()}
    main = {index: match for index, match in matches.items() if match and not headings[index].run_in_text}
    names = [match[0].lower() for match in main.values()]
    if sum(bool(match[1]) for match in main.values()) != 2 or len(set(names)) < len(names):
        return {}
    is_top_level = {index: True for index, match in main.items() if not match[0].lower().startswith("conc")}
    for start, end in pairwise(main):
        inside = [index for index in headings if start < index < end]
        if main[start][1] and all(by_type[index] for index in inside):
            is_top_level |= {index: False for index in inside if not _is_standard(headings[index])}
    return is_top_level


def _top_level_by_bookmarks(bookmarked: dict[int, Heading]) -> dict[int, bool]:
    """Return whether each heading's bookmark is as high as those of standard headings, if any is lower."""
    levels = [heading.level for heading in bookmarked.values() if _is_standard(heading)]
    if len(levels) < 2 or all(heading.level <= min(levels) for heading in bookmarked.values()):
        return {}
    return {index: heading.level <= min(levels) for index, heading in bookmarked.items()}
