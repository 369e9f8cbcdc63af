"""Find the text that a page holds but does not show, with the PDFium library.

Some publishers place a figure by embedding a whole page of the manuscript and clipping it to the figure. The
rest of that page's text then lies unseen under the real text. A rectangle is (left, bottom, right, top), in
points from the page's bottom left corner.
"""

import ctypes
import math
from itertools import pairwise
from typing import Any

import pypdfium2
from pypdfium2 import raw

from citelens.parsing.pdf.lines import LONG_LINE_CHARS, Line

Rectangle = tuple[float, float, float, float]
_EVERYWHERE = (-math.inf, -math.inf, math.inf, math.inf)
MAX_FORM_DEPTH = 8  # Embedded pages are followed to this depth.
MAX_CLIP_POINTS = 16  # A clipping path with more points is a drawing's outline, and is ignored.


def has_overprinted_lines(lines: list[Line]) -> bool:
    """Return whether two long lines lie on top of each other, which shows that one of them is hidden."""
    long = sorted((line for line in lines if len(line.text) > LONG_LINE_CHARS), key=lambda line: line.y)
    return any(
        below.y - above.y < 0.6 * above.size
        and min(above.right, below.right) > max(above.left, below.left) + 40
        for above, below in pairwise(long)
    )


class Visibility:
    """Tells which of a page's text objects can be seen."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        # For each object inside an embedded page, by address: its transformation, and the clipping around it.
        self._embedded: dict[int, tuple[pypdfium2.PdfMatrix, Rectangle]] = {}
        for index in range(raw.FPDFPage_CountObjects(page.raw)):
            self._enter(raw.FPDFPage_GetObject(page.raw, index), pypdfium2.PdfMatrix(), _EVERYWHERE, 0)

    def is_visible(self, text_object: Any, x: float, y: float) -> bool:
        """Return whether the text object is painted, and is not clipped away at this point of the page."""
        if not text_object:  # PDFium adds some spaces itself.
            return True
        if raw.FPDFTextObj_GetTextRenderMode(text_object) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            return False
        outer = self._embedded.get(ctypes.addressof(text_object.contents))
        left, bottom, right, top = _clipping(text_object, *(outer or (pypdfium2.PdfMatrix(), _EVERYWHERE)))
        return left <= x <= right and bottom <= y <= top

    def _enter(self, form: Any, matrix: pypdfium2.PdfMatrix, clipping: Rectangle, depth: int) -> None:
        """Record the objects inside this one, if it is a form, which is PDF's term for embedded content."""
        if raw.FPDFPageObj_GetType(form) != raw.FPDF_PAGEOBJ_FORM or depth > MAX_FORM_DEPTH:
            return
        clipping = _clipping(form, matrix, clipping)
        placement = raw.FS_MATRIX()
        raw.FPDFPageObj_GetMatrix(form, placement)
        matrix = pypdfium2.PdfMatrix.from_raw(placement).multiply(matrix)
        for index in range(raw.FPDFFormObj_CountObjects(form)):
            child = raw.FPDFFormObj_GetObject(form, index)
            self._embedded[ctypes.addressof(child.contents)] = matrix, clipping
            self._enter(child, matrix, clipping, depth + 1)


def _clipping(page_object: Any, matrix: pypdfium2.PdfMatrix, outer: Rectangle) -> Rectangle:
    """Return the part of the outer rectangle that the object's clipping paths leave open."""
    left, bottom, right, top = outer
    paths = raw.FPDFPageObj_GetClipPath(page_object)
    x, y = ctypes.c_float(), ctypes.c_float()
    for path in range(raw.FPDFClipPath_CountPaths(paths)):
        n_points = raw.FPDFClipPath_CountPathSegments(paths, path)
        if not 0 < n_points <= MAX_CLIP_POINTS:
            continue
        points = []
        for index in range(n_points):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(paths, path, index), x, y)
            points.append(matrix.on_point(x.value, y.value))
        xs, ys = zip(*points, strict=True)
        left, bottom = max(left, min(xs)), max(bottom, min(ys))
        right, top = min(right, max(xs)), min(top, max(ys))
    return left, bottom, right, top
