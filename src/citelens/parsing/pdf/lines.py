"""What a PDF library must yield: each page's lines, with font and box."""

import re
from dataclasses import dataclass
from functools import cache

from citelens.parsing.limits import MAX_PAGES, UnreadableError

WIDE_GAP = 9  # points: more than between words, less than between columns
ENCRYPTED = "the PDF is encrypted; save a copy without the password"
CORRUPT = "the PDF is corrupt; download it again"


@dataclass(slots=True)
class Line:
    """Points count from the page's top left. A library may yield a line in several pieces."""

    text: str
    left: float
    right: float
    y: float  # the baseline
    size: float  # 0 where the font does not tell
    font: str
    first_font: str
    upright: bool = True
    # Set by the layout:
    page: int = 0
    margin: float = 0  # its column's left edge
    width: float = 0  # its column's width
    gap: float = 0  # from the baseline above; infinite at the top of a column


@cache
def is_bold(font: str) -> bool:
    return bool(re.search(r"(?i)bold|medi|demi|black|heavy|bx|cmb\d|[-.]b[di]?$|(?-i:TB[I0]?$)", font))


def check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise UnreadableError(f"the PDF has more than {MAX_PAGES} pages; keep only the paper")
