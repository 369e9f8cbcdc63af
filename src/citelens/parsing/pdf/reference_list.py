"""Find a PDF's reference lists, take them out of its text, and read their entries.

A paper may have several lists, as when its methods or its supplement have their own, and a list may have no
heading. The lines come in reading order, and `style` describes the paper's body text.
"""

from dataclasses import replace
from typing import NamedTuple

from citelens.parsing.pdf.lines import Line
from citelens.parsing.pdf.numbered_lists import (
    LINES_BELOW_HEADING,
    MAX_LISTS,
    NumberedEntry,
    find_numbered_lists,
)
from citelens.parsing.pdf.style import STRONG_EMPHASIS, Style
from citelens.parsing.pdf.unnumbered_lists import count_years, find_end, find_unheaded_start, read_unnumbered
from citelens.parsing.prose.author_lists import match_authors
from citelens.parsing.prose.bibliography import Entry
from citelens.parsing.prose.numbering import REFERENCES
from citelens.parsing.prose.repair import SUPERSCRIPT_END, SUPERSCRIPT_START, Joiner

MAX_HEADING_CHARS = 45
_REMOVE_SUPERSCRIPT_MARKS = str.maketrans("", "", SUPERSCRIPT_START + SUPERSCRIPT_END)


class ReferenceList(NamedTuple):
    """The lines of one reference list."""

    lines: dict[int, Line]  # by their index among the paper's lines, and without the marks of superscripts
    numbered: list[NumberedEntry]  # the entries, if their numbers show where they begin


def cut_references(lines: list[Line], style: Style) -> tuple[list[Line], list[ReferenceList], list[Line]]:
    """Split the lines into the body, the reference lists without their headings, and what follows the last.

    Text between two lists is body. Where the second list is numbered from 1 again, the `reference_list` of
    the lines after the first is raised.
    """
    headings = [index for index, line in enumerate(lines) if _is_heading(line)]
    lists = _find_lists(lines, headings, style)
    if not lists:
        return lines, [], []
    taken = {index for found in lists for index in found.lines}
    for found in lists:
        first, last = min(found.lines), max(found.lines)
        taken.update(index for index in headings if first - LINES_BELOW_HEADING <= index < last)
    restarts = [max(found.lines) for found in lists if found.numbered][:-1]
    for end in restarts:
        for line in lines[end:]:
            line.reference_list += 1
    end = max(taken)
    return [line for index, line in enumerate(lines[:end]) if index not in taken], lists, lines[end + 1 :]


def read_entries(lists: list[ReferenceList], style: Style, join: Joiner) -> list[Entry]:
    """Return the entries of all the lists as (label, text)."""
    entries: list[Entry] = []
    for found in lists:
        if not found.numbered:
            entries += read_unnumbered(list(found.lines.values()), style, join)
        for entry in found.numbered:
            text = join([found.lines[index].text for index in entry.lines])
            entries.append((str(entry.number), text[entry.label_chars :]))
    return entries


def _is_heading(line: Line) -> bool:
    if len(line.text) > MAX_HEADING_CHARS or not REFERENCES.fullmatch(line.text):
        return False
    return next(filter(str.isalpha, line.text)).isupper()


def _find_lists(lines: list[Line], headings: list[int], style: Style) -> list[ReferenceList]:
    """Return the paper's reference lists in its order."""
    numbered = find_numbered_lists(lines, headings)
    lists = [_list_of(lines, [i for entry in entries for i in entry.lines], entries) for entries in numbered]
    taken = {index for found in lists for index in found.lines}

    def rank(heading: int) -> tuple[int, int, int]:
        return min(3, count_years(lines[heading : heading + 30])), style.emphasis(lines[heading]), -heading

    for heading in sorted(headings, key=rank, reverse=True)[:MAX_LISTS]:
        if not taken.isdisjoint(range(heading, heading + LINES_BELOW_HEADING + 1)):
            continue
        limit = min((index for index in taken if index > heading), default=len(lines))
        end = heading + 1 + find_end(lines[heading + 1 : limit], style)
        found = _list_of(lines, [i for i in range(heading + 1, end) if not _is_heading(lines[i])], [])
        # "References" may also head a table's column, so a further list must show more.
        if lists:
            is_list = style.emphasis(lines[heading]) == STRONG_EMPHASIS and _has_entries(found)
        else:
            is_list = count_years(lines[heading + 1 : min(end, heading + 30)]) > 0
        if is_list:
            lists.append(found)
            taken.update(range(heading, end))
    if not lists and (start := find_unheaded_start(lines)) is not None:
        lists.append(_list_of(lines, list(range(start, start + find_end(lines[start:], style))), []))
    return sorted(lists, key=lambda found: min(found.lines))


def _list_of(lines: list[Line], indices: list[int], numbered: list[NumberedEntry]) -> ReferenceList:
    def unmarked(line: Line) -> Line:
        has_marks = SUPERSCRIPT_START in line.text
        return replace(line, text=line.text.translate(_REMOVE_SUPERSCRIPT_MARKS)) if has_marks else line

    return ReferenceList({index: unmarked(lines[index]) for index in indices}, numbered)


def _has_entries(found: ReferenceList) -> bool:
    """Return whether the first lines have years, and some begin with authors, unlike prose or a table."""
    lines = list(found.lines.values())[:20]
    authors = [match_authors(line.text) for line in lines if len(line.text) > 40]
    n_starts = sum(1 for names in authors if names and (names.form.has_initials or names.end > 20))
    return min(n_starts, count_years(lines)) >= max(1, len(lines) / 7)
