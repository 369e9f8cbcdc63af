"""Lines from pdfminer.six."""

import io
import logging
import re
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from pdfminer.high_level import extract_pages
from pdfminer.layout import LAParams, LTChar, LTContainer, LTTextLine
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfpage import PDFPage
from pdfminer.psexceptions import PSException

from citelens.parsing.limits import MAX_PAGES, UnreadableError
from citelens.parsing.pdf.lines import CORRUPT, ENCRYPTED, WIDE_GAP, Line, check_pages
from citelens.parsing.prose.repair import LOWERED, RAISED

logging.getLogger("pdfminer").setLevel(logging.ERROR)


def read_pages(content: bytes) -> list[list[Line]]:
    try:
        check_pages(sum(1 for _ in islice(PDFPage.get_pages(io.BytesIO(content)), MAX_PAGES + 1)))
        pages = extract_pages(io.BytesIO(content), laparams=LAParams(boxes_flow=None, all_texts=True))
        return [[line for box in _text_lines(page) if (line := _line(box, page.height))] for page in pages]
    except PDFEncryptionError:
        raise UnreadableError(ENCRYPTED) from None
    except PSException:
        raise UnreadableError(CORRUPT) from None


def _text_lines(item: Any) -> Iterator[list[Any]]:
    """Each line's characters, cut at wide gaps."""
    if isinstance(item, LTTextLine):
        piece: list[Any] = []
        right = item.x0
        for char in item:
            if isinstance(char, LTChar) and char.get_text().strip():
                if char.x0 - right > WIDE_GAP:
                    yield piece
                    piece = []
                right = char.x1
            piece.append(char)
        yield piece
    elif isinstance(item, LTContainer):
        for child in item:
            yield from _text_lines(child)


def _line(box: list[Any], height: float) -> Line | None:
    chars = [char for char in box if isinstance(char, LTChar) and char.get_text().strip()]
    if not chars:
        return None
    usual = sorted(chars, key=lambda char: (round(char.size), char.fontname))[len(chars) // 2]

    def is_raised(char: Any) -> bool:
        return isinstance(char, LTChar) and char.size < 0.85 * usual.size and char.y0 > usual.y0 + 2

    text = ""
    for raised, run in groupby(box, is_raised):
        part = re.sub(
            r"\(cid:(\d+)\)", lambda m: chr(min(int(m[1]), 255)), "".join(c.get_text() for c in run)
        )
        text += f"{RAISED}{part}{LOWERED}" if raised and text and re.fullmatch(r"\d[\d, –-]*", part) else part
    fonts = (char.fontname.rpartition("+")[2] for char in (usual, chars[0]))
    size = usual.size if usual.size > 2 else 0
    line = Line(
        text.strip(" \n"), chars[0].x0, chars[-1].x1, height - usual.matrix[5], size, next(fonts), next(fonts)
    )
    line.upright = abs(usual.matrix[0]) > abs(usual.matrix[1])
    return line
