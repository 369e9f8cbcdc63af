"""Remove a short sidebar, such as keywords or the paper's history, from the lines of the first pages.

The reading order finds long sidebars itself, but merges a short one into the rows beside it.
"""

import math
from dataclasses import replace

from citelens.parsing.pdf.front_pages import FrontPages, overlaps
from citelens.parsing.pdf.lines import LONG_LINE_CHARS, Line
from citelens.parsing.pdf.style import Style
from citelens.parsing.prose.numbering import ABSTRACT, INTRODUCTION


def without_margin_notes(lines: list[Line], pages: FrontPages, style: Style) -> list[Line]:
    """Return the lines without the small print that stands wholly left of their column."""
    kept = []
    for line in lines:
        parts = pages.parts_of(line) if line.left < line.margin - 60 else []
        inside = [part for part in parts if part.right > line.margin - 5 or not style.is_small(part)]
        if len(inside) == len(parts):
            kept.append(line)
        elif inside:
            row = _joined(inside)
            row.margin, row.width, row.gap = line.margin, line.width, line.gap
            kept.append(row)
    return kept


def _joined(parts: list[Line]) -> Line:
    return replace(parts[0], text=" ".join(part.text for part in parts), right=parts[-1].right)


def free_abstract_heading(lines: list[Line], pages: FrontPages) -> list[Line]:
    """Return the lines without a sidebar that hides the heading, as in "ARTICLE INFO ABSTRACT"."""
    for index, line in enumerate(lines):
        if line.page >= len(pages):
            break
        if len(line.text) < 60 and line.text.lower().replace(" ", "").endswith("abstract"):
            heading = pages.parts_of(line)[-1:]
            if heading and heading[0].left > line.left + 50 and ABSTRACT.fullmatch(heading[0].text):
                return lines[:index] + _right_of(heading[0].left, lines[index:], pages)
    return lines


def _right_of(edge: float, lines: list[Line], pages: FrontPages) -> list[Line]:
    """Drop what stands left of the edge, down to where the body begins."""
    kept: list[Line] = []
    for index, line in enumerate(lines):
        parts = pages.parts_of(line)
        crosses_edge = any(part.left < edge - 10 < part.right for part in parts)
        if crosses_edge or (index and line.gap == math.inf) or INTRODUCTION.fullmatch(line.text):
            return kept + lines[index:]
        if right := [part for part in parts if part.left >= edge - 10]:
            row = _joined(right)
            row.gap = row.y - kept[-1].y if kept else line.gap
            row.margin, row.width = edge, line.margin + line.width - edge
            kept.append(row)
    return kept


def without_sidebar(abstract: list[Line], pages: FrontPages) -> list[Line]:
    """Return the abstract's lines without the parts that stand outside its column."""
    columns: list[list[Line]] = []
    for line in abstract:
        if columns and line.page == columns[-1][-1].page and line.y > columns[-1][-1].y:
            columns[-1].append(line)
        else:
            columns.append([line])
    kept = []
    for column in columns:
        rows = [pages.parts_of(line) for line in column]
        longest = [max(row, key=lambda part: len(part.text)) for row in rows if row]
        long = [part for part in longest if len(part.text) > LONG_LINE_CHARS]
        long.sort(key=lambda part: part.left)
        middle = long[len(long) // 2] if long else None
        text = [part for part in long if middle and overlaps(part, middle)]
        for line, row in zip(column, rows, strict=True):
            inside = [part for part in row if not text or any(overlaps(part, other) for other in text)]
            kept += [line] if len(inside) == len(row) else inside
    return kept
