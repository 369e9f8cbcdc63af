"""Extract each page's lines of text, with their fonts and positions, by the PDFium library.

This is the default PDF backend. It is fast because it fetches a page's text in one call, and then asks for
the font and box of only a few characters of each line. An index into that text is also PDFium's index of the
character. Distances are in points.
"""

import ctypes
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from citelens.parsing.limits import UnreadableError
from citelens.parsing.pdf.lines import CORRUPT, ENCRYPTED, WIDE_GAP, Line, check_pages
from citelens.parsing.prose.repair import ACCENTS, SUPERSCRIPT_END, SUPERSCRIPT_START, accented

_PLACEHOLDER = "\0"  # This stands for a removed character, so that later indices stay valid.
# This matches a line without its outer spaces. PDFium marks a hyphen at a line's end with U+FFFE, and gives
# no line break there.
_LINE = re.compile(r"[^\s\0\ufffe](?:[^\n\ufffe]*[^\s\0\ufffe])?\ufffe?")
# This finds the space beside what may be a line number, in "123 some text" or "some text 123".
_BESIDE_EDGE_NUMBER = re.compile(r"^\d{1,4} | (?=\d{1,4}$)")
# This matches an accent that stands as a separate character, as in "M ¨uller", but not the quotation mark ``.
_LOOSE_ACCENT = re.compile(f" ?([{ACCENTS}])(?<!``)(?!`) ?")
# This matches a space that may separate two authors, but not those around the initial in "Ada B. Okoro".
_BETWEEN_AUTHORS = re.compile(r"(?<!\.) (?![A-Z]\. )")
_WORD = re.compile(r"(?<!\w)[^\W\d_]")  # This matches the first letter of a word.
_CAPITALISED = re.compile(r"[^\W\d_a-z][^\W\d_]+[a-z]")
FRONT_LINES = 12  # This many lines at the top of the first page may hold authors side by side.
# This matches numbers that may be a superscript citation, such as the "3,5-7" of "as shown.3,5-7".
_MAYBE_SUPERSCRIPT = re.compile(r"\d(?:(?<=[a-z)”][.,;:]\d)|(?<=[a-z)][a-z)]\d))\d{0,3}(?: ?[,–-] ?\d{1,4})*")


def read_pages(content: bytes) -> list[list[Line]]:
    """Return the lines of each page, or raise an UnreadableError if the PDF is encrypted or corrupt."""
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            check_pages(len(document))
            pages = []
            for index in range(len(document)):
                with closing(document[index]) as page, closing(page.get_textpage()) as text:
                    pages.append(list(_Page(text, *page.get_size()).lines(index)))
            return pages
    except pypdfium2.PdfiumError as error:
        is_encrypted = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise UnreadableError(ENCRYPTED if is_encrypted else CORRUPT) from None


class _Page:
    """One page's text, and the buffers into which PDFium writes its answers about single characters."""

    def __init__(self, text: pypdfium2.PdfTextPage, width: float, height: float) -> None:
        self._page = text.raw
        self._middle = width / 2
        self._height = height
        count = text.count_chars()
        units = (ctypes.c_ushort * (count + 1))()
        if raw.FPDFText_GetText(self._page, 0, count, units) == count + 1:
            self._text = ctypes.string_at(units, 2 * count).decode("utf-16-le", "replace")
        else:
            self._text = ""
        if len(self._text) != count:
            # The text must have one character for each of PDFium's, so fetch them singly. Code 2 is a hyphen
            # at a line's end, and any code that does not fit in one UTF-16 unit is replaced.
            codes = (raw.FPDFText_GetUnicode(self._page, index) for index in range(count))
            self._text = "".join(
                "\ufffe" if c == 2 else chr(c) if c < 0xD800 or 0xDFFF < c < 0xFFFF else "\ufffd"
                for c in codes
            )
        self._box = raw.FS_RECTF()
        self._matrix = raw.FS_MATRIX()
        self._x = ctypes.c_double()
        self._y = ctypes.c_double()
        self._name = ctypes.create_string_buffer(256)

    def lines(self, page_number: int) -> Iterator[Line]:
        """Yield the page's lines. Pages are numbered from 0.

        PDFium joins all that stands at one height: line numbers, both columns, authors side by side. These
        are split again at their wide spaces.
        """
        self._place_accents()
        self._may_hold_authors = page_number < 2  # The first page may be a cover sheet.
        for index, match in enumerate(_LINE.finditer(self._text)):
            start, end = match.span()
            text = match[0]
            spaces = []
            if page_number == 0 and index < FRONT_LINES:
                spaces = [start + space.start() for space in _BETWEEN_AUTHORS.finditer(text)]
            elif text[0].isdigit() or text[-1].isdigit():
                spaces = [start + space.end() - 1 for space in _BESIDE_EDGE_NUMBER.finditer(text)]
            for space in filter(self._is_wide_space, spaces):
                if space > start:
                    yield self._line(start, space)
                start = space + 1
            line = self._line(start, end)
            crosses_middle = line.left < self._middle - 40 and line.right > self._middle + 20
            if crosses_middle and (gutter := self._gutter(start, end)):
                yield self._line(start, gutter)
                line = self._line(gutter + 1, end)
            yield line

    def _place_accents(self) -> None:
        """Combine each loose accent with its letter, keeping the length of the text."""
        accents = list(_LOOSE_ACCENT.finditer(self._text))
        if not accents:
            return
        chars = list(self._text)
        for match in accents:
            letter = self._letter_under(match.start(1), chars)
            if letter is not None:
                chars[letter] = accented(chars[letter], match[1])
            start, end = match.span()
            # A space remains only if the characters on either side are really apart.
            is_gap = start and end < len(chars) and self._span(end)[0] - self._span(start - 1)[1] > 1.2
            chars[start:end] = (" " if is_gap else "").ljust(end - start, _PLACEHOLDER)
        self._text = "".join(chars)

    def _letter_under(self, accent: int, chars: list[str]) -> int | None:
        """Return the index of the letter whose box holds the centre of the accent at this index.

        It is the next character or an earlier one in the line, since PDFium may give an accent late.
        """
        centre = sum(self._span(accent)) / 2
        for index in (accent + 1, *range(accent - 1, max(-1, accent - 120), -1)):
            char = chars[index] if index < len(chars) else ""
            if char == "\n" and index < accent:
                break
            if char.isalpha():
                left, right = self._span(index)
                if left < centre < right:
                    return index
        return None

    def _span(self, index: int) -> tuple[float, float]:
        """Return the left and right edges of a character."""
        raw.FPDFText_GetLooseCharBox(self._page, index, self._box)
        return self._box.left, self._box.right

    def _line(self, start: int, end: int) -> Line:
        """Return these characters as a line, with superscript numbers between marker characters."""
        text = self._text[start:end]
        left, right = self._span(start)[0], self._span(end - 1)[1]
        # One character gives the size, font and baseline. The longest word, a little way in, is seldom a
        # symbol or a subscript.
        word = max(text.split(" "), key=len)
        probe = start + text.find(word) + len(word) // 3
        size = self._size(probe)
        upright = abs(self._matrix.a) > abs(self._matrix.b)
        raw.FPDFText_GetCharOrigin(self._page, probe, self._x, self._y)
        font = self._font(probe)
        if size:
            for number in reversed(list(_MAYBE_SUPERSCRIPT.finditer(text))):
                first_digit = start + number.start()
                if self._size(first_digit) < 0.85 * size and self._is_above(first_digit):
                    before, after = text[: number.start()], text[number.end() :]
                    text = f"{before}{SUPERSCRIPT_START}{number[0]}{SUPERSCRIPT_END}{after}"
        if self._may_hold_authors and upright:
            text = self._part_raised_letters(text, start, end)
        text = text.replace("\ufffe", "-").replace(_PLACEHOLDER, "")
        y = self._height - self._y.value  # PDFium counts up from the bottom of the page.
        first_font = self._font(start)
        return Line(text, left, right, y, size, font, first_font, upright, self._lead(start, end, first_font))

    def _lead(self, start: int, end: int, first_font: str) -> str:
        """Return the line's opening words in its first font, if they may be a run-in heading."""
        if self._text[start].islower() or self._font(end - 1) == first_font:
            return ""
        words = [word.start() for word in _WORD.finditer(self._text, start, end)]
        n_words = bisect_left(words, True, key=lambda word: self._font(word) != first_font)
        return self._text[start : words[n_words]].replace(_PLACEHOLDER, "") if n_words < len(words) else ""

    def _part_raised_letters(self, text: str, start: int, end: int) -> str:
        """Put a space before the raised letter that ends a name, as an affiliation's does in "Okoroa"."""
        x, y, last_y = ctypes.c_double(), ctypes.c_double(), ctypes.c_double()
        for name in _CAPITALISED.finditer(self._text, start, end):
            raw.FPDFText_GetCharOrigin(self._page, name.start(), x, y)
            raw.FPDFText_GetCharOrigin(self._page, name.end() - 1, x, last_y)
            if last_y.value > y.value + 1.5:
                text = re.sub(rf"{name[0]}(?![a-z])", f"{name[0][:-1]} {name[0][-1]}", text, count=1)
        return text

    def _size(self, index: int) -> float:
        """Return a character's font size, and leave its transformation in `self._matrix`."""
        raw.FPDFText_GetMatrix(self._page, index, self._matrix)
        size = abs(raw.FPDFText_GetFontSize(self._page, index) * self._matrix.d)
        return size if size > 2 else 0  # Bitmap fonts have no size.

    def _font(self, index: int) -> str:
        """Return the name of a character's font."""
        length = raw.FPDFText_GetFontInfo(self._page, index, self._name, len(self._name), None)
        return self._name.value.decode("latin-1") if length else ""

    def _is_above(self, index: int) -> bool:
        """Return whether a character stands above the line's baseline, which is in `self._y`."""
        y = ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._page, index, self._x, y)
        return y.value > self._y.value + 1

    def _is_wide_space(self, space: int) -> bool:
        """Return whether the space at this index is wider than any between words."""
        before = self._span(space - 1)[1]
        return abs(self._span(space + 1)[0] - before) > WIDE_GAP

    def _gutter(self, start: int, end: int) -> int | None:
        """Return the index of the wide space between the page's two columns, if the line has one."""
        spaces = [start + space.start() for space in re.finditer(" ", self._text[start:end])]
        index = bisect_left(spaces, self._middle - 5, key=lambda space: self._span(space + 1)[0])
        if index == len(spaces):
            return None
        space = spaces[index]
        if self._is_wide_space(space) and self._span(space - 1)[1] < self._middle + 15:
            return space
        return None
