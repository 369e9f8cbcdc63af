"""One spelling for each id, however a table or a reference writes it."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from pathlib import Path

from citelens.errors import CitelensError

_ARXIV = re.compile(
    r"(?:arxiv:\s*|abs/|10\.48550/arxiv\.|(?:https?://)?(?:[\w.]+\.)?arxiv\.org/(?:abs|pdf|html)/)?"
    r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?(?:\.pdf|/)?"
)
_DOI_PREFIX = re.compile(r"^(?:doi:\s*|(?:https?://)?(?:dx\.)?doi\.org/)")
_NEW_ARXIV = re.compile(r"(\d\d)(0[1-9]|1[0-2])\.\d{4,5}")
_NUMBER = re.compile(r"(\d{3,4})[.,](\d{1,5})")


def canonical_id(identifier: str) -> str:
    text = _DOI_PREFIX.sub("", unicodedata.normalize("NFKC", identifier).lower().strip().rstrip("."))
    arxiv = _ARXIV.fullmatch(text)
    return arxiv[1] if arxiv else text


def is_arxiv_id(identifier: str) -> bool:
    return bool(_ARXIV.fullmatch(identifier))


def restore_zeros(identifier: str) -> str:
    """Undo what a spreadsheet does to an arXiv id that it takes for a number: 2004.1 was 2004.10000."""
    number = _NUMBER.fullmatch(identifier)
    if not number:
        return identifier
    month = number[1].zfill(4)
    return f"{month}.{number[2].rstrip('0').ljust(5 if month >= '1501' else 4, '0')}"


def refuse_rounded(lines: Mapping[str, int], is_id: Callable[[str], object], path: Path) -> None:
    """Of one column's cells. Zeros can be restored, but digits that a number format rounded off cannot.

    Such a format shows in a short id that ends in 0, or in ids of which none is whole.
    """
    short: dict[int, list[str]] = {4: [], 5: []}  # by the digits that a whole id has
    whole = set()
    for cell in lines:
        if (number := _NUMBER.fullmatch(cell)) and arxiv_month(restored := restore_zeros(cell)):
            digits = len(restored) - len("YYMM.")
            if len(number[2]) >= digits or is_id(cell):
                whole.add(digits)
            else:
                short[digits].append(cell)
    for digits, cells in short.items():
        suspects = cells if digits not in whole and len(cells) >= 5 else [c for c in cells if c[-1] == "0"]
        if suspects:
            raise CitelensError(
                f"{path}, line {lines[suspects[0]]}: '{suspects[0]}' looks like an arXiv id that a "
                "spreadsheet has rounded. Import the original again, with the column's format set to text."
            )


def arxiv_month(identifier: str) -> str | None:
    match = _NEW_ARXIV.fullmatch(canonical_id(identifier))
    return f"20{match[1]}-{match[2]}" if match and match[0] >= "0704" else None
