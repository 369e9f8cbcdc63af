"""Extract each page's lines of text, with their fonts and positions, by the pdfminer.six library.

This is the slower, pure-Python alternative to the PDFium backend, and gives lines of the same form. Distances
are in points.
"""

import io
import logging
import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTContainer
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.psexceptions import PSException

from citelens.parsing.limits import MAX_PAGES, UnreadableError
from citelens.parsing.pdf.lines import CORRUPT, ENCRYPTED, NUMBER_GAP, WIDE_GAP, Line, check_pages
from citelens.parsing.pdf.superscripts import mark_superscripts

# pdfminer writes a character that has no Unicode mapping as its code, such as "(cid:12)".
_UNMAPPED = re.compile(r"\(cid:(\d+)\)")
_NAME_END = re.compile(r"[A-Z]\w+$")
SPACE_WIDTH = 0.12  # A gap between two characters is a space if it exceeds this share of the font's size.

logging.getLogger("pdfminer").setLevel(logging.ERROR)


def read_pages(content: bytes) -> list[list[Line]]:
    """Return the lines of each page, or raise an UnreadableError if the PDF is encrypted or corrupt."""
    try:
        check_pages(sum(1 for _ in islice(PDFPage.get_pages(io.BytesIO(content)), MAX_PAGES + 1)))
        # Without layout parameters, pdfminer leaves the characters in the order in which they are drawn.
        device = PDFPageAggregator(resources := PDFResourceManager())
        interpreter = PDFPageInterpreter(resources, device)
        pages = []
        for page in PDFPage.get_pages(io.BytesIO(content)):
            interpreter.process_page(page)
            layout = device.get_result()
            pages.append([_line(chars, layout.height) for chars in _split_lines(_characters(layout))])
        return pages
    except PDFEncryptionError:
        raise UnreadableError(ENCRYPTED) from None
    except PSException:
        raise UnreadableError(CORRUPT) from None


def _characters(container: Any) -> Iterator[Any]:
    """Yield the characters within a page or a figure, without blanks and those that its edges cut off."""
    for item in container:
        for char in _characters(item) if isinstance(item, LTContainer) else [item]:
            is_inside = container.x0 <= char.x1 and char.x0 <= container.x1
            is_inside = is_inside and container.y0 <= char.y1 and char.y0 <= container.y1
            if isinstance(char, LTChar) and is_inside and char.get_text().strip(" \xa0"):
                yield char


def _split_lines(chars: Iterator[Any]) -> Iterator[list[Any]]:
    """Yield each run of characters that follow each other in one line, with no wide gap."""
    line: list[Any] = []
    for char in chars:
        if line and not _continues(line, char):
            yield line
            line = []
        line.append(char)
    if line:
        yield line


def _continues(line: list[Any], char: Any) -> bool:
    last = line[-1]
    if not _is_upright(char):
        return not _is_upright(last) and abs(char.matrix[4] - last.matrix[4]) < 1
    is_line_number = len(line) <= 4 and all(other.get_text().isdigit() for other in line)
    is_level = abs(char.matrix[5] - last.matrix[5]) < 0.6 * max(char.size, last.size, 8)
    return is_level and -WIDE_GAP < char.x0 - last.x1 <= (NUMBER_GAP if is_line_number else WIDE_GAP)


def _is_upright(char: Any) -> bool:
    return bool(abs(char.matrix[0]) > abs(char.matrix[1]))


def _line(chars: list[Any], height: float) -> Line:
    """Return the characters as a line on a page of this height, with its superscripts marked."""
    median = sorted(chars, key=lambda char: (round(char.size), char.fontname))[len(chars) // 2]
    text = lead = ""
    raised = set()
    for before, char in pairwise([chars[0], *chars]):
        if _is_upright(char):
            has_space = char.x0 - before.x1 > SPACE_WIDTH * max(char.size, char.width)
        else:
            has_space = char.y0 - before.y1 > SPACE_WIDTH * char.width
        text += " " * has_space
        if not lead and char.fontname != chars[0].fontname and char.get_text().isalpha():
            lead = text
        if char.size < 0.85 * median.size and char.y0 > median.y0 + 2:
            if char.get_text().islower() and len(text) - 1 not in raised and _NAME_END.search(text):
                text += " "  # An affiliation's letter is parted from the name before it.
            raised.add(len(text))
        text += _UNMAPPED.sub(lambda code: chr(min(int(code[1]), 255)), char.get_text()).replace("\n", " ")
    return Line(
        text=mark_superscripts(text, raised.__contains__),
        left=chars[0].x0,
        right=chars[-1].x1,
        y=height - median.matrix[5],
        size=median.size if median.size > 2 else 0,  # Bitmap fonts have no size.
        font=_font_name(median),
        first_font=_font_name(chars[0]),
        upright=_is_upright(median),
        lead=lead if chars[-1].fontname != chars[0].fontname else "",
    )


def _font_name(char: LTChar) -> str:
    """Return the font's name without the prefix of an embedded subset: "CMR10" for "ABCDEF+CMR10"."""
    return char.fontname.rpartition("+")[2]
