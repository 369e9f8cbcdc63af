"""Extract each page's lines of text, with their fonts and positions, by the PDFium library.

This is the default PDF backend. It is fast because it fetches a page's text in one call, and then asks for
the font and box of only a few characters of each line. An index into that text is also PDFium's index of the
character. Distances are in points.
"""

import ctypes
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from math import isfinite

import pypdfium2
from pypdfium2 import raw

from citelens.parsing.limits import UnreadableError
from citelens.parsing.pdf.hidden_text import Visibility, has_overprinted_lines
from citelens.parsing.pdf.lines import CORRUPT, ENCRYPTED, NUMBER_GAP, WIDE_GAP, Line, check_pages
from citelens.parsing.pdf.superscripts import mark_superscripts
from citelens.parsing.prose.repair import ACCENTS, accented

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
_LOWER_CASE_WORD = re.compile(r"[A-Za-z][a-z]{3,}")
_LETTERS = re.compile(r"[A-Za-z]{2,}")
FRONT_LINES = 12  # This many lines at the top of the first page may hold authors side by side.
SAMPLED_LINES = 4  # This many of a page's wide lines are searched for the gaps between columns.


def read_pages(content: bytes) -> list[list[Line]]:
    """Return the lines of each page, or raise an UnreadableError if the PDF is encrypted or corrupt."""
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            check_pages(len(document))
            pages = []
            for index in range(len(document)):
                with closing(document[index]) as page, closing(page.get_textpage()) as text:
                    pages.append(_Page(page, text).visible_lines(index))
            return pages
    except pypdfium2.PdfiumError as error:
        is_encrypted = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise UnreadableError(ENCRYPTED if is_encrypted else CORRUPT) from None


class _Page:
    """One page's text, and the buffers into which PDFium writes its answers about single characters."""

    def __init__(self, page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage) -> None:
        self._pdf_page = page
        self._page = text.raw
        self._width, self._height = page.get_size()
        self._text = self._fetch_text(0, text.count_chars())
        self._box = raw.FS_RECTF()
        self._matrix = raw.FS_MATRIX()
        self._x = ctypes.c_double()
        self._y = ctypes.c_double()
        self._edges = [ctypes.c_double() for _ in range(4)]
        self._name = ctypes.create_string_buffer(256)

    def visible_lines(self, page_number: int) -> list[Line]:
        """Return the lines that can be seen, in the file's order. Pages are numbered from 0."""
        self._place_accents()
        self._may_hold_authors = page_number < 2  # The first page may be a cover sheet.
        spans = list(self._line_spans(page_number == 0))
        lines = [self._line(*span) for span in spans]
        if has_overprinted_lines(lines):
            visibility = Visibility(self._pdf_page)
            shown = [self._is_shown(visibility, (start + end) // 2) for start, end, _, _ in spans]
            if sum(shown) > len(shown) / 20:  # All the text of a scan is invisible.
                lines = [line for line, is_shown in zip(lines, shown, strict=True) if is_shown]
        # Text of size zero, as LaTeXiT leaves in figures, may have no position.
        return [line for line in lines if isfinite(line.y + line.left + line.right + line.size)]

    def _fetch_text(self, start: int, count: int) -> str:
        """Return a text with exactly one character for each of PDFium's from this index on."""
        if count == 1:
            # Code 2 is a hyphen at a line's end. A code that does not fit in one UTF-16 unit is replaced.
            code = raw.FPDFText_GetUnicode(self._page, start)
            return (
                "\ufffe" if code == 2 else chr(code) if code < 0xD800 or 0xDFFF < code < 0xFFFF else "\ufffd"
            )
        units = (ctypes.c_ushort * (count + 1))()
        if raw.FPDFText_GetText(self._page, start, count, units) == count + 1 or not count:
            text = ctypes.string_at(units, 2 * count).decode("utf-16-le", "replace")
            if len(text) == count:
                return text
        # PDFium leaves out control codes here, so the halves are fetched until those are isolated.
        half = count // 2
        return self._fetch_text(start, half) + self._fetch_text(start + half, count - half)

    def _line_spans(self, is_first: bool) -> Iterator[tuple[int, int, float, float]]:
        """Yield each line's start and end in the text, and its left and right edges.

        PDFium joins what follows at one height: line numbers, all columns, authors side by side. These are
        split again at their wide spaces.
        """
        matches = list(_LINE.finditer(self._text))
        boxes = [(self._span(match.start())[0], self._span(match.end() - 1)[1]) for match in matches]
        wide = [
            match.span()
            for match, (left, right) in zip(matches, boxes, strict=True)
            if right - left > 0.55 * self._width
        ]
        gutters = self._shared_gaps(wide)
        if not gutters and len(wide) < len(matches) / 3:
            gutters = [self._width / 2]
        for index, (match, (left, right)) in enumerate(zip(matches, boxes, strict=True)):
            start, end = match.span()
            text = match[0]
            cuts = {self._gap_at(x, start, end) for x in gutters if left + 20 < x < right - 20}
            if is_first and index < FRONT_LINES:
                spaces = (start + space.start() for space in _BETWEEN_AUTHORS.finditer(text))
                cuts.update(space for space in spaces if self._space_width(space) > WIDE_GAP)
            if text[0].isdigit() or text[-1].isdigit():
                spaces = (start + space.end() - 1 for space in _BESIDE_EDGE_NUMBER.finditer(text))
                cuts.update(space for space in spaces if self._space_width(space) > NUMBER_GAP)
            for space in sorted(filter(None, cuts)):
                if space > start:
                    yield start, space, left, self._span(space - 1)[1]
                start = space + 1
                left = self._span(start)[0]
            yield start, end, left, right

    def _shared_gaps(self, wide_lines: list[tuple[int, int]]) -> list[float]:
        """Return the places at which text resumes after a wide space in most of a sample of the lines."""
        sample = wide_lines[len(wide_lines) // 8 :: max(1, len(wide_lines) // SAMPLED_LINES)]
        counts = Counter(
            self._span(space + 1)[0] // 4 * 4
            for start, end in sample
            for space in self._spaces(start, end)
            if self._space_width(space) > WIDE_GAP
        )
        return [x for x, count in counts.most_common(4) if count >= max(2, len(sample) / 3)]

    def _spaces(self, start: int, end: int) -> list[int]:
        """Return the indices of the spaces between two indices."""
        return [start + space.start() for space in re.finditer(" ", self._text[start:end])]

    def _gap_at(self, x: float, start: int, end: int) -> int | None:
        """Return the index of the line's wide space that covers this place of the page, if it has one."""
        spaces = self._spaces(start, end)
        index = bisect_left(spaces, x - 5, key=lambda space: self._span(space + 1)[0])
        if index == len(spaces):
            return None
        space = spaces[index]
        return space if self._space_width(space) > WIDE_GAP and self._span(space - 1)[1] < x + 15 else None

    def _space_width(self, space: int) -> float:
        """Return the distance between the characters on either side of a space."""
        before = self._span(space - 1)[1]
        return abs(self._span(space + 1)[0] - before)

    def _is_shown(self, visibility: Visibility, index: int) -> bool:
        """Return whether the character at this index can be seen, or the one before it if it is a space."""
        index -= self._text[index] == " "
        raw.FPDFText_GetCharOrigin(self._page, index, self._x, self._y)
        text_object = raw.FPDFText_GetTextObject(self._page, index)
        return visibility.is_visible(text_object, self._x.value, self._y.value + 1)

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

    def _line(self, start: int, end: int, left: float, right: float) -> Line:
        """Return these characters as a line, with superscript numbers between marker characters."""
        text = self._text[start:end]
        # One character gives the size, font and baseline. The longest word, a little way in, is seldom a
        # symbol or a subscript. Capitals may be small ones, so they serve only as a last resort.
        words = _LOWER_CASE_WORD.findall(text) or _LETTERS.findall(text)
        word = max(words or text.split(" "), key=len)
        probe = start + text.find(word) + len(word) // 3
        size = self._size(probe)
        upright = abs(self._matrix.a) > abs(self._matrix.b)
        raw.FPDFText_GetCharOrigin(self._page, probe, self._x, self._y)
        font = self._font(probe)
        if upright and (
            words or text[0] in ".,;)"
        ):  # Most numbers stand in tables, with no word to cite from.
            text = mark_superscripts(text, lambda offset: self._is_raised(start + offset, size or 10))
        if self._may_hold_authors and upright:
            text = self._part_raised_letters(text, start, end)
        text = text.replace("\ufffe", "-").replace(_PLACEHOLDER, "")
        y = self._height - self._y.value  # PDFium counts up from the bottom of the page.
        if not words and len(text) < 8:  # Most such lines are a table's cells or parts of a formula.
            return Line(
                text, left, right, y, size, font, font if probe == start else self._font(start), upright
            )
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

    def _is_raised(self, index: int, size: float) -> bool:
        """Return whether a digit is small and stands above the line's baseline, which is in `self._y`.

        The glyph's own box tells, since some fonts have superscript glyphs of the ordinary font size.
        """
        left, right, bottom, top = self._edges
        raw.FPDFText_GetCharBox(self._page, index, left, right, bottom, top)
        rise = bottom.value - self._y.value
        return 0.17 * size < rise < 0.7 * size and top.value - bottom.value < 0.63 * size
