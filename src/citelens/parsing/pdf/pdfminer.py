"""Extract each page's lines of text, with their fonts and positions, by the pdfminer.six library.

This is the slower, pure-Python alternative to the PDFium backend, and gives lines of the same form. Distances
are in points.
"""

import io
import logging
import re
from collections.abc import Iterator
from itertools import groupby, islice, takewhile
from typing import Any

from pdfminer.high_level import extract_pages
from pdfminer.layout import LAParams, LTChar, LTContainer, LTTextLine
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfpage import PDFPage
from pdfminer.psexceptions import PSException

from citelens.parsing.limits import MAX_PAGES, UnreadableError
from citelens.parsing.pdf.lines import CORRUPT, ENCRYPTED, WIDE_GAP, Line, check_pages
from citelens.parsing.prose.repair import SUPERSCRIPT_END, SUPERSCRIPT_START

# pdfminer writes a character that has no Unicode mapping as its code, such as "(cid:12)".
_UNMAPPED = re.compile(r"\(cid:(\d+)\)")
# This matches numbers that may be a citation, such as "3, 5-7".
_NUMBERS = re.compile(r"\d[\d, –-]*")

logging.getLogger("pdfminer").setLevel(logging.ERROR)


def read_pages(content: bytes) -> list[list[Line]]:
    """Return the lines of each page, or raise an UnreadableError if the PDF is encrypted or corrupt."""
    try:
        check_pages(sum(1 for _ in islice(PDFPage.get_pages(io.BytesIO(content)), MAX_PAGES + 1)))
        pages = extract_pages(io.BytesIO(content), laparams=LAParams(boxes_flow=None, all_texts=True))
        return [_page_lines(page) for page in pages]
    except PDFEncryptionError:
        raise UnreadableError(ENCRYPTED) from None
    except PSException:
        raise UnreadableError(CORRUPT) from None


def _page_lines(page: Any) -> list[Line]:
    lines = (_line(items, page.height) for items in _text_lines(page))
    return [line for line in lines if line]


def _text_lines(item: Any) -> Iterator[list[Any]]:
    """Yield the characters of each line within a layout item, splitting lines at wide gaps."""
    if isinstance(item, LTTextLine):
        part: list[Any] = []
        right = item.x0
        for char in item:
            if isinstance(char, LTChar) and char.get_text().strip():
                if char.x0 - right > WIDE_GAP:
                    yield part
                    part = []
                right = char.x1
            part.append(char)
        yield part
    elif isinstance(item, LTContainer):
        for child in item:
            yield from _text_lines(child)


def _line(items: list[Any], height: float) -> Line | None:
    """Return the characters as a line on a page of this height, or None if all are blank.

    Superscript numbers are put between marker characters.
    """
    chars = [char for char in items if isinstance(char, LTChar) and char.get_text().strip()]
    if not chars:
        return None
    median = sorted(chars, key=lambda char: (round(char.size), char.fontname))[len(chars) // 2]

    def is_raised(char: Any) -> bool:
        return isinstance(char, LTChar) and char.size < 0.85 * median.size and char.y0 > median.y0 + 2

    text = ""
    for raised, run in groupby(items, is_raised):
        part = "".join(char.get_text() for char in run)
        part = _UNMAPPED.sub(lambda code: chr(min(int(code[1]), 255)), part)
        if raised and text and _NUMBERS.fullmatch(part):
            part = f"{SUPERSCRIPT_START}{part}{SUPERSCRIPT_END}"
        elif raised and re.match(r"[a-z]\b", part) and re.search(r"[A-Z]\w+$", text):
            part = f" {part}"  # An affiliation's letter is parted from the name before it.
        text += part
    return Line(
        text=text.strip(" \n"),
        left=chars[0].x0,
        right=chars[-1].x1,
        y=height - median.matrix[5],
        size=median.size if median.size > 2 else 0,  # Bitmap fonts have no size.
        font=_font_name(median),
        first_font=_font_name(chars[0]),
        upright=abs(median.matrix[0]) > abs(median.matrix[1]),
        lead=_lead(items, chars),
    )


def _lead(items: list[Any], chars: list[LTChar]) -> str:
    """Return the line's opening words in its first font, if it ends in another font."""
    font = chars[0].fontname
    if chars[-1].fontname == font:
        return ""
    opening = takewhile(lambda item: not item.get_text().isalpha() or item.fontname == font, items)
    return "".join(item.get_text() for item in opening)


def _font_name(char: LTChar) -> str:
    """Return the font's name without the prefix of an embedded subset: "CMR10" for "ABCDEF+CMR10"."""
    return char.fontname.rpartition("+")[2]
