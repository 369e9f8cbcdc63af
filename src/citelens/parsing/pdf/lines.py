"""Define the line of text, with its font and position, that each PDF library must produce.

The two backends, PDFium and pdfminer.six, turn each page into a list of such lines, and all the layout
analysis works on them. The error messages that both backends give are here too.
"""

import re
from dataclasses import dataclass
from functools import cache

from citelens.parsing.limits import MAX_PAGES, UnreadableError

WIDE_GAP = 9  # points: more than a space between words, and less than one between columns
NUMBER_GAP = 5  # points: the least distance between a line and the number that the margin gives it
LONG_LINE_CHARS = 30  # A line with more characters than this is taken for running text.
ENCRYPTED = "the PDF is encrypted; save a copy without the password"
CORRUPT = "the PDF is corrupt; download it again"


@dataclass(slots=True)
class Line:
    """A line of text on a page. Positions are in points from the page's top left corner.

    A library may give one printed line in several parts, which are merged when the reading order is found.
    It gives a page's lines in the order in which the file draws them.
    """

    text: str
    left: float
    right: float
    y: float  # the baseline
    size: float  # the font's size, or 0 if the font does not tell
    font: str  # the name of the line's main font
    first_font: str  # the name of its first character's font
    upright: bool = True  # False for text that runs up or down the page
    lead: str = ""  # the opening words, if the line ends in another font, as after a run-in heading
    # The remaining fields are set when the lines are put in reading order.
    page: int = 0  # from 0
    reference_list: int = 0  # which of the paper's numbered lists its markers point to, from 0
    margin: float = 0  # its column's left edge
    width: float = 0  # its column's width
    gap: float = 0  # the distance from the baseline above, which is infinite at the top of a column


@cache
def is_bold(font: str) -> bool:
    """Return whether a font is named as bold, as "Times-Bold", "CMBX10" and "LinLibertineTB" do."""
    return bool(re.search(r"(?i)bold|medi|demi|black|heavy|bx|cmb\d|[-.]b[di]?$|(?-i:TB[I0]?$)", font))


def text_edges(lines: list[Line]) -> tuple[float, float]:
    """Return the left and right edges of the running text, ignoring the outermost tenth of its lines."""
    long = [line for line in lines if len(line.text) > LONG_LINE_CHARS] or lines
    if not long:
        return 0, 0
    lefts = sorted(line.left for line in long)
    rights = sorted(line.right for line in long)
    return lefts[len(long) // 10], rights[-1 - len(long) // 10]


def check_pages(count: int) -> None:
    """Raise an UnreadableError if a PDF has too many pages to be one paper."""
    if count > MAX_PAGES:
        raise UnreadableError(f"the PDF has more than {MAX_PAGES} pages; keep only the paper")
