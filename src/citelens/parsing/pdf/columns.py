"""Split a page into its columns, and put them in reading order, by a recursive XY-cut.

A page is first cut into bands at the white space that runs right across it. Neighbouring bands that leave one
gutter free form columns, which may be split again. Positions are in points, and a line's `y` is its baseline,
counted down from the top of the page.
"""

from collections import Counter
from itertools import groupby
from statistics import median_low

from citelens.parsing.pdf.lines import Line, text_edges

Column = list[Line]  # from top to bottom
TEXT_CHARS = 20  # A line with more characters than this may be evidence of a column.
MIN_COLUMN_LINES = 3  # This many such lines must stand beside a gutter.
MAX_CROSSING = 0.12  # A band leaves a gutter free if at most this share of its lines cross it.
MAX_DEPTH = 5  # A page is cut at most this many times on the way to one column.
SIDEBAR_WIDTH = 0.6  # A sidebar is at most this share of the width of the text beside it.


class PageSplitter:
    """Splits one page, whose lines are given in the order in which the file draws them."""

    def __init__(self, page: list[Line], edges: tuple[float, float], drops_sidebars: bool) -> None:
        """`edges` are the left and right edges of the document's text."""
        self._page = page
        self._drawn_at = {id(line): index for index, line in enumerate(_text_lines(page))}
        self._middle = sum(edges) / 2
        self._text_width = edges[1] - edges[0]
        self._drops_sidebars = drops_sidebars

    def columns(self) -> list[Column]:
        """Return the page's columns in reading order. Lines that span several columns form one too."""
        return self._split(sorted(self._page, key=lambda line: line.y), 0)

    def _split(self, lines: Column, depth: int) -> list[Column]:
        text = _text_lines(lines)
        # Two columns need this much room, so most columns are not examined again.
        width = max([line.right for line in lines], default=0) - min([line.left for line in lines], default=0)
        may_split = depth < MAX_DEPTH and len(text) >= MIN_COLUMN_LINES and width > 0.55 * self._text_width
        bands = _bands(lines) if may_split else []
        gutter = self._best_gutter(bands, text) if may_split else None
        if gutter is None:
            return [lines] if lines else []
        columns: list[Column] = []
        spanning: Column = []
        for is_free, run in groupby(bands, lambda band: _leaves_free(band, gutter)):
            group = list(run)
            if is_free and self._count_beside([line for band in group for line in band], gutter):
                heading = (
                    group.pop() if _heads_next_band(group, gutter) and group[-1] is not bands[-1] else []
                )
                columns += self._split(spanning, depth + 1)
                spanning = heading
                for part in self._cut_across(group, gutter):
                    columns += self._split_at(part, gutter, depth)
            else:
                spanning += [line for band in group for line in band]
        return columns + self._split(spanning, depth + 1)

    def _split_at(self, lines: Column, gutter: float, depth: int) -> list[Column]:
        """Return the columns on the left of the gutter, and then those on its right."""
        sides = [self._split(side, depth + 1) for side in _sides(lines, gutter)]
        if self._drops_sidebars:
            sides = [
                side for side, other in zip(sides, sides[::-1], strict=True) if not _is_sidebar(side, other)
            ]
        return [column for side in sides for column in side]

    def _best_gutter(self, bands: list[Column], text: list[Line]) -> float | None:
        """Return the place between two columns that has the most lines beside it, or None."""
        leftmost = min(line.left for line in text)
        starts = Counter(round(line.left) for line in text if line.left > leftmost + 60)
        candidates = [
            _gutter_before(x, text) for x, count in starts.most_common(5) if count >= MIN_COLUMN_LINES
        ]
        scores = {}
        for gutter in dict.fromkeys([*candidates, self._middle]):
            free = [line for band in bands if _leaves_free(band, gutter) for line in band]
            left, right = _sides(free, gutter)
            # The middle of the text is the usual gutter, so there one side may be a figure or a table.
            if (left and right) if gutter == self._middle else len(_text_lines(left)) >= MIN_COLUMN_LINES:
                scores[gutter] = self._count_beside(free, gutter)
        best = max(scores, key=scores.__getitem__, default=None)
        return best if best is not None and scores[best] >= MIN_COLUMN_LINES else None

    def _count_beside(self, lines: Column, gutter: float) -> int:
        """Count the lines that are as wide as a column, and begin or end at the gutter."""
        return sum(
            line.right - line.left > 0.22 * self._text_width
            and (0 < line.left - gutter < 45 or -2 < gutter - line.right < 25)
            for line in _text_lines(lines)
        )

    def _cut_across(self, bands: list[Column], gutter: float) -> list[Column]:
        """Join the bands, but not where both columns end and new ones begin, as above a reference list."""
        parts: list[Column] = [[]]
        above: list[Column] = [[], []]  # the lines of text on each side in the part so far
        for band in bands:
            below = _sides(_text_lines(band), gutter)
            if all(above) and self._begins_anew(above, below):
                # A heading that stands alone belongs to the text below it.
                n_moved = 0
                while parts[-1][-1 - n_moved].y > max(side[-1].y for side in above) + 18:
                    n_moved += 1
                kept = len(parts[-1]) - n_moved
                parts[-1:] = [parts[-1][:kept], parts[-1][kept:]]
                above = [[], []]
            parts[-1] += band
            for side, lines in zip(above, below, strict=True):
                side += lines
        return parts

    def _begins_anew(self, above: list[Column], below: tuple[Column, Column]) -> bool:
        """Return whether the file draws the upper right before the lower left, or both change their type."""
        if not below[0] or (below[1] and below[1][0].y - above[1][-1].y < 2 * above[1][-1].size):
            return False
        upper_left, upper_right = (self._drawn_at[id(side[-1])] for side in above)
        lower_left = self._drawn_at[id(below[0][0])]
        if upper_left < upper_right < lower_left and upper_right > upper_left + 1:
            return True
        if min(map(len, below)) < MIN_COLUMN_LINES:
            return False
        return min(_size(side[-9:]) for side in above) > max(map(_size, below)) + 0.7


def _text_lines(lines: list[Line]) -> list[Line]:
    return [line for line in lines if len(line.text) > TEXT_CHARS]


def _size(lines: list[Line]) -> float:
    return median_low(line.size for line in lines)


def _bands(lines: Column) -> list[Column]:
    """Cut the lines wherever white space runs across all of them."""
    bands: list[Column] = []
    for line in lines:
        if not bands or line.y - bands[-1][-1].y > 1.5 * min(line.size or 10, bands[-1][-1].size or 10):
            bands.append([])
        bands[-1].append(line)
    return bands


def _heads_next_band(bands: list[Column], gutter: float) -> bool:
    """Return whether the last band is a short line on the left, below two columns that end level."""
    left, right = _sides([line for band in bands[:-1] for line in band], gutter)
    if len(bands[-1]) > 1 or not left or not right:
        return False
    line = bands[-1][0]
    return len(line.text) <= TEXT_CHARS and line.right < gutter and abs(left[-1].y - right[-1].y) < 60


def _gutter_before(start: float, text: list[Line]) -> float:
    """Return a place just right of the text that ends before `start`, leaving room for hanging labels."""
    ends = sorted(line.right for line in text if line.right < start - 3)
    return min(start - 3, max(start - 30, ends[len(ends) * 4 // 5] + 3 if ends else 0))


def _leaves_free(band: Column, gutter: float) -> bool:
    """Return whether hardly any of the band's lines cross the gutter. One may overshoot a little."""
    n_crossing = len([line for line in band if line.left < gutter - 8 and line.right > gutter + 14])
    return n_crossing <= MAX_CROSSING * len(band)


def _sides(lines: Column, gutter: float) -> tuple[Column, Column]:
    """Return the lines on the left of the gutter and those on its right."""
    left = [line for line in lines if line.left + line.right < 2 * gutter]
    return left, [line for line in lines if line.left + line.right >= 2 * gutter]


def _is_sidebar(side: list[Column], other: list[Column]) -> bool:
    """Return whether one side is a narrow column of small print, such as dates and a licence."""
    lines = [line for column in side for line in column]
    beside = _text_lines(max(other, key=len, default=[]))
    if len(beside) < MIN_COLUMN_LINES or not lines:
        return False
    if any(line.text.lower().startswith(("abstract", "summary", "references")) for line in lines):
        return False
    (left, right), (other_left, other_right) = text_edges(lines), text_edges(beside)
    is_narrow = right - left < SIDEBAR_WIDTH * (other_right - other_left)
    return is_narrow and _size(lines) < _size(beside) - 0.3
