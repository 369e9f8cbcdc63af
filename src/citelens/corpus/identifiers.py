"""One spelling for each id, however a table or a reference writes it."""

import re
import unicodedata

_ARXIV = re.compile(
    r"(?:arxiv:\s*|abs/|10\.48550/arxiv\.|(?:https?://)?(?:[\w.]+\.)?arxiv\.org/(?:abs|pdf|html)/)?"
    r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?(?:\.pdf|/)?"
)
_DOI_PREFIX = re.compile(r"^(?:doi:\s*|(?:https?://)?(?:dx\.)?doi\.org/)")
_NEW_ARXIV = re.compile(r"(\d\d)(0[1-9]|1[0-2])\.\d{4,5}")
_NUMBER = re.compile(r"(\d{3,4})[.,](\d{1,5})")


def canonical(identifier: str) -> str:
    text = _DOI_PREFIX.sub("", unicodedata.normalize("NFKC", identifier).lower().strip().rstrip("."))
    arxiv = _ARXIV.fullmatch(text)
    return arxiv[1] if arxiv else text


def is_arxiv(identifier: str) -> bool:
    return bool(_ARXIV.fullmatch(identifier))


def restore_zeros(identifier: str) -> str:
    """Undo what a spreadsheet does to an arXiv id that it takes for a number: 2004.1 was 2004.10000."""
    number = _NUMBER.fullmatch(identifier)
    if not number:
        return identifier
    month = number[1].zfill(4)
    return f"{month}.{number[2].ljust(5 if month >= '1501' else 4, '0')}"


def arxiv_month(identifier: str) -> str | None:
    match = _NEW_ARXIV.fullmatch(canonical(identifier))
    return f"20{match[1]}-{match[2]}" if match and match[0] >= "0704" else None
