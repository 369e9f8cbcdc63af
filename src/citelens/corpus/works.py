"""Give references keys, so that those which name the same work can be counted together.

A *work* is anything that a reference names, inside the corpus or not. Most references have a title. Those of
Web of Science have only a first author, a year, a journal, a volume and a page, and those of OpenAlex have
only an id.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from citelens.corpus.schema import Row
from citelens.corpus.titles import MIN_TITLE_CHARS
from citelens.text.identifiers import canonical_id
from citelens.text.names import normalize_text, surname

# Keys need these columns of the references table, beside those that `Corpus.bibliographies` always gives.
WORK_COLUMNS = ("authors", "doi", "ids", "venue", "volume", "page")
# Databases write "Van Noort", "Noort" and "VANNOORT" for one name, so only its last letters are compared.
SURNAME_LETTERS = 4
_END_OF_FIRST_PAGE = re.compile(r"[-–—,+]")


def work_keys(references: pd.DataFrame) -> np.ndarray:
    """Return a string for each reference that is the same for the same work, or "" if it tells too little.

    The frame has the columns title, year, arxiv and WORK_COLUMNS. The key is the first that exists of:

    1. the normalised title, if it is long enough;
    2. the first author, year, volume and page, since only some citations of a work come with its DOI;
    3. the DOI, the arXiv id, or an id in a database;
    4. the first author, year and venue, by which a book is known.

    Only the first kind has no colon. Links to corpus papers (`cited`) are not taken into account.
    """
    keys = _map_distinct(_title_key, references.title)
    for kind_of_key in (_locator_keys, _id_keys, _venue_keys):
        is_missing = keys == ""
        if is_missing.any():
            keys[is_missing] = kind_of_key(references[is_missing])
    return keys


def identifiers(record: Row) -> list[str]:
    """Return the database ids, the arXiv id and the DOI of a paper or a reference, in canonical form."""
    given = (*(record.get("ids") or ()), record["arxiv"], record["doi"])
    return [canonical_id(identifier) for identifier in given if identifier]


def locator(record: Row) -> str:
    """Return the key of a paper's or a reference's first author, year, volume and page, or else ""."""
    if not (record.get("page") and record["volume"] and record["year"] and record["authors"]):
        return ""
    author, volume = _surname_ending(record["authors"][0]), normalize_text(record["volume"])
    return _key("at", author, str(record["year"]), volume, first_page(record["page"]))


def first_page(pages: str) -> str:
    """Return the first page or the article's number without its letters: "e0123" and "123-9" give "123"."""
    page = normalize_text(_END_OF_FIRST_PAGE.split(pages)[0])
    return re.sub(r"^\D*0*(?=\d)", "", page)


def _surname_ending(name: str) -> str:
    return surname(name)[-SURNAME_LETTERS:]


def _title_key(title: str) -> str:
    normalized = normalize_text(title)
    return normalized if len(normalized) >= MIN_TITLE_CHARS else ""


def _locator_keys(references: pd.DataFrame) -> np.ndarray:
    return _join(
        "at",
        _map_distinct(_surname_ending, _first_items(references.authors)),
        _years(references),
        _map_distinct(normalize_text, references.volume),
        _map_distinct(first_page, references.page),
    )


def _id_keys(references: pd.DataFrame) -> np.ndarray:
    ids = _map_distinct(canonical_id, references.doi)
    for other_ids in (references.arxiv, _first_items(references.ids)):
        ids = np.where(ids == "", _map_distinct(canonical_id, other_ids), ids)
    return _join("id", ids)


def _venue_keys(references: pd.DataFrame) -> np.ndarray:
    surnames = _map_distinct(surname, _first_items(references.authors))
    return _join("in", surnames, _years(references), _map_distinct(normalize_text, references.venue))


def _years(references: pd.DataFrame) -> np.ndarray:
    return _map_distinct(lambda year: str(int(year)), references.year)


def _first_items(lists: Iterable[Any]) -> pd.Series:
    """Return the first item of each list, or None where the list is empty or missing."""
    is_filled = (list, np.ndarray)
    return pd.Series([x[0] if isinstance(x, is_filled) and len(x) else None for x in lists], dtype=object)


def _map_distinct(function: Callable[[Any], str], values: pd.Series) -> np.ndarray:
    """Apply the function once to each distinct value. A missing value gives ""."""
    codes, distinct = pd.factorize(values)  # A missing value has the code -1, which selects the last item.
    return np.array([*map(function, distinct.tolist()), ""], object)[codes]


def _join(kind: str, *parts: np.ndarray) -> np.ndarray:
    return np.array([_key(kind, *key) for key in zip(*parts, strict=True)], object)


def _key(*parts: str) -> str:
    """Join a key's parts with colons. The key is "" if any part is."""
    return ":".join(parts) if all(parts) else ""
