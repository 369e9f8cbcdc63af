"""Split a JSON export into its entries: a list, JSON lines, or pages of an API with a list in each.

The objects are decoded one at a time. After a syntax error, reading goes on at the next whole entry.
"""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from citelens.parsing.exports.source import Entry, ExportFile, Fields, damaged

Item = dict[str, Any]
_OBJECT = re.compile(r'\{\s*"')  # Within a string, the quote would have a backslash before it.
_LISTS = ("results", "items", "references", "data")  # A page has its entries under one of these keys.
_PAGE = re.compile(rf'\{{\s*"(?:meta|config|total|offset|{"|".join(_LISTS)})"')


def json_entries(file: ExportFile, convert: Callable[[Item], Fields]) -> Iterator[Entry]:
    """Yield an entry for each of the file's objects."""
    text = file.text().read()
    decoder = json.JSONDecoder(strict=False)
    position = 0
    last_error = None
    recovering = False  # After an error, the objects that are found may be parts of the damaged entry.
    while start := _OBJECT.search(text, position):
        try:
            item, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            # The same error stops every object around it, of which the page is no entry.
            if error.pos != last_error and not _PAGE.match(text, start.start()):
                yield damaged(f"damaged entry: not valid JSON: {error.msg}", f"line {error.lineno}")
                last_error = error.pos
            position, recovering = start.end(), True
            continue
        items = _listed_items(item)
        if not recovering or items != [item] or "title" in item or "authorships" in item:
            recovering = False
            yield from (Entry(partial(convert, entry)) for entry in items)


def _listed_items(item: Item) -> list[Item]:
    """Return the entries of a page, or else the object itself. Crossref wraps either in a message."""
    item = item["message"] if isinstance(item.get("message"), dict) else item
    lists = (item[key] for key in _LISTS if isinstance(item.get(key), list) and "title" not in item)
    return next(lists, [item])


def text_in(item: Any, *path: str) -> str:
    """Return the value at a path of keys as text, the first if it is a list, or nothing if it is missing."""
    for key in path:
        item = item.get(key) if isinstance(item, dict) else None
    if isinstance(item, list):
        item = item[0] if item else None
    return "" if item is None else str(item)
