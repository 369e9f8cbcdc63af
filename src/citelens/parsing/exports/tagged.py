"""Split a file of tagged lines into entries. RIS, Web of Science, MEDLINE and EndNote have such files.

A field begins with a tag, such as "TI  - " or "%T ", and goes on over the lines that have none.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial

from citelens.parsing.exports.source import Entry, ExportFile, Fields
from citelens.parsing.limits import UnreadableError

CHUNK_CHARS = 2**20  # The file is decoded and split in parts of this size.
_BETWEEN_ENTRIES = {"FN", "VR", "EF", "NL"}  # Web of Science and Ovid write these outside of any entry.


class Tags(dict[str, list[str]]):
    """An entry's values by tag, in order. A value keeps its line breaks."""

    def first(self, *tags: str) -> str:
        """Return the first value of the first of these tags that the entry has, or an empty text."""
        return next((self[tag][0] for tag in tags if tag in self), "")

    def every(self, *tags: str) -> list[str]:
        """Return all the values of all these tags."""
        return [value for tag in tags for value in self.get(tag, ())]

    def check_single(self, tag: str) -> None:
        """Raise an UnreadableError if the title's tag is repeated along with most of the others."""
        if len(self.every(tag)) > 1 and 2 * sum(len(values) > 1 for values in self.values()) > len(self):
            raise UnreadableError("two entries have run together, since the lines between them are missing")


def tagged_entries(
    file: ExportFile, tag_pattern: str, convert: Callable[[Tags], Fields], first: str, last: str = ""
) -> Iterator[Entry]:
    """Yield the file's entries. `tag_pattern` matches the start of a field, with the tag as its group.

    An entry ends at the tag `last`, or where the tag `first` comes again. So an entry that has lost either
    is still kept apart from its neighbours.
    """
    tags = Tags()
    start = 0
    has_first = False
    for line, tag, value in _fields(file, tag_pattern):
        if tag == last or (tag == first and has_first):
            if tags:
                yield Entry(partial(convert, tags), f"line {start}")
            tags, has_first = Tags(), False
        has_first = has_first or tag == first
        if value and tag != last and (tags or tag not in _BETWEEN_ENTRIES):
            if not tags:
                start = line
            tags.setdefault(tag, []).append(value)
    if tags:
        yield Entry(partial(convert, tags), f"line {start}")


def _fields(file: ExportFile, tag_pattern: str) -> Iterator[tuple[int, str, str]]:
    """Yield each field's line number, its tag in capitals, and its value."""
    pattern = re.compile(rf"\n\ufeff?{tag_pattern}")  # Files that were joined have several byte-order marks.
    text = file.text()
    line, tag, value = 0, "", ""
    while chunk := text.read(CHUNK_CHARS) + text.readline():
        continued, *parts = pattern.split(f"\n{chunk.removesuffix(chr(10))} ")
        value += continued
        for next_tag, next_value in zip(parts[::2], parts[1::2], strict=True):
            if tag:
                yield line, tag, value.strip()
            line += value.count("\n") + 1
            tag, value = next_tag.upper(), next_value
    if tag:
        yield line, tag, value.strip()
