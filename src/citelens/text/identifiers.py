"""Normalise papers' ids, so that each has one form however a table, a link or a reference writes it.

An id is an arXiv id, a DOI, or any other string. An arXiv id since April 2007 has the form YYMM.NNNN, with
five digits after the point from 2015 on. Spreadsheets take it for a number and damage it, which is repaired
or detected here.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import unquote

from citelens.errors import CitelensError

# This matches an arXiv id with any prefix and version, such as "arxiv:2004.07180v2" or
# "https://arxiv.org/pdf/hep-th/9901001.pdf". The group is the bare id.
_ARXIV = re.compile(
    r"(?:arxiv:\s*|abs/|10\.48550/arxiv\.|(?:https?://)?(?:[\w.]+\.)?arxiv\.org/(?:abs|pdf|html)/)?"
    r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?(?:\.pdf|/)?"
)
# This matches what may stand before a DOI, such as "doi: " or "https://doi.org/".
_DOI_PREFIX = re.compile(r"^(?:doi:\s*|(?:https?://)?(?:dx\.)?doi\.org/)")
# This matches an id such as "2004.07180". The groups are its year and month.
_NEW_ARXIV = re.compile(r"(\d\d)(0[1-9]|1[0-2])\.\d{4,5}")
# This matches what a spreadsheet leaves of an arXiv id, such as "704.1" or "2004,0718".
_NUMBER = re.compile(r"(\d{3,4})[.,](\d{1,5})")
DOI = re.compile(r"10\.\d{4,9}/[^\s?#]+")
# This matches an arXiv id as references print it: "arXiv preprint arXiv:1708.02002 [cs.CV] (2017)".
_PRINTED_ARXIV = re.compile(
    r"(?:(?:arxiv|corr|preprint|e-?prints?|abs|id)[\s:,/]*+){0,6}+"
    r"(\S+?)(?:\s*\[[\w.-]+\])?(?:,? \(?\d{4}\)?)?\.?"
)
# A site adds endings such as "v2.full" to an id in its URLs.
_URL_ENDING = re.compile(r"(?:v\d+)?(?:\.(?:full|abstract|pdf|full-text|html))*/?$")
LENS_ID = re.compile(r"(?<![\w-])((?:\d{3}-){4}\d\d[\dX])\b")
# Each database's ids are found by a pattern whose group is the id. A record's id comes from the first.
_DATABASE_IDS = {
    "pmid": re.compile(
        r"(?i)(?:\bpmid:? ?|\bmedline:|\bpubmed |pubmed(?:\.ncbi\.nlm\.nih\.gov)?/)([1-9]\d{0,8})\b"
    ),
    "openalex": re.compile(r"(?i)openalex(?:\.org/(?:works/)?|:)(w\d+)"),
    "wos": re.compile(r"(?i)\b(?:wos|isi):([a-z\d]{15})\b"),
    "scopus": re.compile(r"(?i)(?:2-s2\.0-|scopus(?:_id)?:|scopus\.com/pages/publications/)(\d+)"),
    "lens": LENS_ID,
    "dimensions": re.compile(r"(?<![\w./])(pub\.\d{10})\b"),
}
# People also type these without their database's name. A shorter number is likelier a year or a quantity.
_BARE_DATABASE_IDS = {"pmid": re.compile(r"\d{6,9}"), "openalex": re.compile(r"w\d{6,}")}


def canonical_id(identifier: str) -> str:
    """Return the id in lower case, without the prefix of a link, and without an arXiv id's version."""
    text = _DOI_PREFIX.sub("", unicodedata.normalize("NFKC", identifier).lower().strip().rstrip("."))
    arxiv = _ARXIV.fullmatch(text)
    return arxiv[1] if arxiv else text


def is_arxiv_id(identifier: str) -> bool:
    """Return whether a lower-case id is an arXiv id, with or without a prefix and a version."""
    return bool(_ARXIV.fullmatch(identifier))


def database_ids(text: str) -> list[str]:
    """Return the first id of each known database in the text, such as "pmid:123"."""
    matches = ((database, pattern.search(text)) for database, pattern in _DATABASE_IDS.items())
    return [f"{database}:{match[1].lower()}" for database, match in matches if match]


def possible_ids(typed: str) -> list[str]:
    """Return the canonical ids that a name may stand for: itself, an id in it, or the end of its URL."""
    name = unquote(typed).strip()
    if name.lower().startswith(("http://", "https://", "www.", "arxiv.org/")):
        path = re.split("[?#]", name)[0].rstrip("/")
        ids = [path, *DOI.findall(path), path.rpartition("/")[2]]
        ids += [_URL_ENDING.sub("", text) for text in ids]
    else:
        ids = [name, *DOI.findall(name)]
    printed = _PRINTED_ARXIV.fullmatch(name.lower())
    if printed and is_arxiv_id(printed[1]):
        ids.append(printed[1])
    ids += database_ids(name)
    ids += [f"{key}:{name}" for key, bare in _BARE_DATABASE_IDS.items() if bare.fullmatch(name.lower())]
    return [text for text in dict.fromkeys(map(canonical_id, ids)) if text]


def looks_like_id(typed: str) -> bool:
    """Return whether a typed name is a link or an id of a known kind, and so no title or topic."""
    is_link = re.fullmatch(r"\w+://\S+", typed.strip())
    is_arxiv = any(map(is_arxiv_id, possible_ids(typed)))
    return is_arxiv or bool(is_link or DOI.search(typed) or database_ids(typed))


def restore_zeros(identifier: str) -> str:
    """Undo what a spreadsheet does to an arXiv id that it takes for a number: 2004.1 was 2004.10000."""
    number = _NUMBER.fullmatch(identifier)
    if not number:
        return identifier
    month = number[1].zfill(4)
    n_digits = 5 if month >= "1501" else 4
    return f"{month}.{number[2].rstrip('0').ljust(n_digits, '0')}"


def check_not_rounded(lines: Mapping[str, int], is_id: Callable[[str], object], path: Path) -> None:
    """Raise a CitelensError if a column of the table at `path` holds arXiv ids that a spreadsheet rounded.

    `lines` maps each of the column's cells to its line number, and `is_id` tells whether a cell is a known
    paper's id as it stands. Dropped zeros can be restored, but digits that a number format rounded off
    cannot. Such a format shows in a short id that ends in 0, or in five or more ids with none complete.
    """
    # Ids are grouped by the number of digits that they should have after the point.
    short_cells: dict[int, list[str]] = {4: [], 5: []}
    has_complete_id = {4: False, 5: False}
    for cell in lines:
        number = _NUMBER.fullmatch(cell)
        if not number:
            continue
        restored = restore_zeros(cell)
        if not arxiv_month(restored):
            continue
        n_digits = len(restored) - len("YYMM.")
        if len(number[2]) >= n_digits or is_id(cell):
            has_complete_id[n_digits] = True
        else:
            short_cells[n_digits].append(cell)
    for n_digits, cells in short_cells.items():
        if len(cells) >= 5 and not has_complete_id[n_digits]:
            suspects = cells
        else:
            suspects = [cell for cell in cells if cell.endswith("0")]
        if suspects:
            raise CitelensError(
                f"{path}, line {lines[suspects[0]]}: '{suspects[0]}' looks like an arXiv id that a "
                "spreadsheet has rounded. Import the original again, with the column's format set to text."
            )


def arxiv_month(identifier: str) -> str | None:
    """Return the month in an arXiv id from April 2007 on, as "2020-04" for 2004.07180, or else None."""
    match = _NEW_ARXIV.fullmatch(canonical_id(identifier))
    return f"20{match[1]}-{match[2]}" if match and match[0] >= "0704" else None
