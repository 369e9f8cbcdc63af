"""Lines from PDFium. It is asked about a few characters of each line, not about all: that is the speed."""

import ctypes
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from citelens.parsing.limits import UnreadableError
from citelens.parsing.pdf.lines import CORRUPT, ENCRYPTED, WIDE_GAP, Line, check_pages
from citelens.parsing.prose.repair import ACCENTS, LOWERED, RAISED, accented

# PDFium marks a hyphen at a line's end with U+FFFE, and gives no line break there.
_NOTHING = "\0"  # keeps a place in the text, and is dropped with the other control codes
_LINE = re.compile(r"[^\s\0\ufffe](?:[^\n\ufffe]*[^\s\0\ufffe])?\ufffe?")
_BESIDE_EDGE_NUMBER = re.compile(r"^\d{1,4} | (?=\d{1,4}$)")
_LOOSE_ACCENT = re.compile(f" ?([{ACCENTS}])(?<!``)(?!`) ?")
FRONT_LINES = 12
_MAYBE_RAISED = re.compile(r"\d(?:(?<=[a-z)”][.,;:]\d)|(?<=[a-z)][a-z)]\d))\d{0,3}(?: ?[,–-] ?\d{1,4})*")


def read_pages(content: bytes) -> list[list[Line]]:
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            check_pages(len(document))
            pages = []
            for index in range(len(document)):
                with closing(document[index]) as page, closing(page.get_textpage()) as text:
                    pages.append(list(_Page(text, *page.get_size()).lines(index == 0)))
            return pages
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise UnreadableError(ENCRYPTED if locked else CORRUPT) from None


class _Page:
    def __init__(self, text: pypdfium2.PdfTextPage, width: float, height: float) -> None:
        self._page, self._middle, self._height = text.raw, width / 2, height
        count = text.count_chars()
        units = (ctypes.c_ushort * (count + 1))()
        if raw.FPDFText_GetText(self._page, 0, count, units) == count + 1:
            self._text = ctypes.string_at(units, 2 * count).decode("utf-16-le", "replace")
        else:
            self._text = ""
        if len(self._text) != count:  # places in the text must be places among the characters
            codes = (raw.FPDFText_GetUnicode(self._page, index) for index in range(count))
            self._text = "".join(
                "\ufffe" if c == 2 else chr(c) if c < 0xD800 or 0xDFFF < c < 0xFFFF else "\ufffd"
                for c in codes
            )
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._name = ctypes.create_string_buffer(256)

    def lines(self, is_first: bool) -> Iterator[Line]:
        """PDFium joins all that stands at one height: line numbers, both columns, authors side by side."""
        self._place_accents()
        for index, match in enumerate(_LINE.finditer(self._text)):
            (start, end), text = match.span(), match[0]
            spaces = []
            if is_first and index < FRONT_LINES:
                spaces = [start + space.start() for space in re.finditer(r"(?<!\.) (?![A-Z]\. )", text)]
            elif text[0].isdigit() or text[-1].isdigit():
                spaces = [start + space.end() - 1 for space in _BESIDE_EDGE_NUMBER.finditer(text)]
            for space in filter(self._apart, spaces):
                if space > start:
                    yield self._line(start, space)
                start = space + 1
            line = self._line(start, end)
            if line.left < self._middle - 40 < self._middle + 20 < line.right and (
                gutter := self._gutter(start, end)
            ):
                yield self._line(start, gutter)
                line = self._line(gutter + 1, end)
            yield line

    def _place_accents(self) -> None:
        """PDFium gives an accent that is set apart some letters late. Its box tells whose it is."""
        found = list(_LOOSE_ACCENT.finditer(self._text))
        chars = list(self._text) if found else []
        for match in found:
            place, (start, end) = match.start(1), match.span()
            centre = sum(self._span(place)) / 2
            for index in (place + 1, *range(place - 1, max(-1, place - 120), -1)):
                if chars[index : index + 1] == ["\n"] and index < place:
                    break
                if (
                    "".join(chars[index : index + 1]).isalpha()
                    and (span := self._span(index))[0] < centre < span[1]
                ):
                    chars[index] = accented(chars[index], match[1])
                    break
            spaced = start and end < len(chars) and self._span(end)[0] - self._span(start - 1)[1] > 1.2
            chars[start:end] = (" " if spaced else "").ljust(end - start, _NOTHING)
        self._text = "".join(chars) or self._text

    def _span(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetLooseCharBox(self._page, index, self._box)
        return self._box.left, self._box.right

    def _line(self, start: int, end: int) -> Line:
        page, text = self._page, self._text[start:end]
        left, right = self._span(start)[0], self._span(end - 1)[1]
        # The longest word, a little way in, is seldom a symbol or a subscript.
        word = max(text.split(" "), key=len)
        probe = start + text.find(word) + len(word) // 3
        size = self._size(probe)
        upright = abs(self._matrix.a) > abs(self._matrix.b)
        raw.FPDFText_GetCharOrigin(page, probe, self._x, self._y)
        font = self._font(probe)
        for number in reversed(list(_MAYBE_RAISED.finditer(text))) if size else ():
            if self._size(start + number.start()) < 0.85 * size and self._is_above(start + number.start()):
                text = f"{text[: number.start()]}{RAISED}{number[0]}{LOWERED}{text[number.end() :]}"
        y = self._height - self._y.value
        return Line(
            text.replace("\ufffe", "-").replace(_NOTHING, ""),
            left,
            right,
            y,
            size,
            font,
            self._font(start),
            upright,
        )

    def _size(self, index: int) -> float:
        raw.FPDFText_GetMatrix(self._page, index, self._matrix)
        size = abs(raw.FPDFText_GetFontSize(self._page, index) * self._matrix.d)
        return size if size > 2 else 0  # bitmap fonts have no size

    def _font(self, index: int) -> str:
        length = raw.FPDFText_GetFontInfo(self._page, index, self._name, len(self._name), None)
        return self._name.value.decode("latin-1") if length else ""

    def _is_above(self, index: int) -> bool:
        y = ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._page, index, self._x, y)
        return y.value > self._y.value + 1

    def _apart(self, space: int) -> bool:
        """Whether the space is wider than any between words."""
        before = self._span(space - 1)[1]
        return abs(self._span(space + 1)[0] - before) > WIDE_GAP

    def _gutter(self, start: int, end: int) -> int | None:
        """The wide space at the page's middle, if the line has one."""
        spaces = [start + space.start() for space in re.finditer(" ", self._text[start:end])]
        index = bisect_left(spaces, self._middle - 5, key=lambda space: self._span(space + 1)[0])
        found = (
            index < len(spaces)
            and self._apart(spaces[index])
            and self._span(spaces[index] - 1)[1] < self._middle + 15
        )
        return spaces[index] if found else None
