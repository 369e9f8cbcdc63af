"""Split an XML export into its entries, and parse each by itself, so that a damaged one fails alone."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any

from lxml import etree

from citelens.parsing.exports.source import Entry, ExportFile, Fields
from citelens.parsing.limits import UnreadableError

Element = Any  # lxml has no types.
_CONTROL_CHARACTER = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f]"
)  # XML forbids these, but EndNote writes them.


def xml_entries(file: ExportFile, names: str, convert: Callable[[Element], Fields]) -> Iterator[Entry]:
    """Yield an entry for each element whose name matches the pattern `names`. They must not be nested."""
    text = file.text().read()
    starts = list(re.finditer(rf"<({names})[\s>]", text))
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        source = text[start.start() : following.start() if following else None]
        content, end_tag, _ = source.partition(f"</{start[1]}>")
        yield Entry(partial(_read, content + end_tag, convert))


def _read(source: str, convert: Callable[[Element], Fields]) -> Fields:
    with suppress(etree.XMLSyntaxError):  # Few entries need the slow repairs below.
        return convert(etree.fromstring(source))
    # A prefix such as "mml:" may be declared on the file's root, which is not parsed.
    source = re.sub(r"(</?)\w+:", r"\1", _CONTROL_CHARACTER.sub(" ", source))
    try:
        return convert(etree.fromstring(source))
    except etree.XMLSyntaxError as error:
        raise UnreadableError(f"damaged entry: {error.msg.partition(', line ')[0]}") from None


def texts_at(element: Element, path: str) -> list[str]:
    """Return the text of each element at the path, with that of its children. Empty ones are left out."""
    return [text for found in _compiled(path)(element) if (text := text_of(found))]


def text_of(element: Element) -> str:
    """Return the element's text, with that of its children."""
    return ("".join(element.itertext()) if len(element) else element.text or "").strip()


@cache
def _compiled(path: str) -> Callable[[Element], list[Element]]:
    compiled: Callable[[Element], list[Element]] = etree.XPath(path, regexp=False, smart_strings=False)
    return compiled


def text_at(element: Element, *paths: str) -> str:
    """Return the first text at the first of the paths that has one, or an empty text."""
    return next((text for path in paths for text in texts_at(element, path)), "")
