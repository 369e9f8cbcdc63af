"""Split a file of tagged lines into entries. Web of Science, MEDLINE and EndNote write such files.

A field begins with a tag, such as "TI " or "%T ", and goes on over the lines that have none.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from citelens.parsing.exports.source import Entry, Fields


class Tags(dict[str, list[str]]):
    """An entry's values by tag, in order. A value keeps its line breaks."""

    def first(self, *tags: str) -> str:
        """Return the first value of the first of these tags that the entry has, or an empty text."""
        return next((self[tag][0] for tag in tags if tag in self), "")

    def every(self, *tags: str) -> list[str]:
        """Return all the values of all these tags."""
        return [value for tag in tags for value in self.get(tag, ())]


def entry_texts(lines: Iterable[str], starts: tuple[str, ...], end: str | None) -> Iterator[tuple[str, str]]:
    """Yield where each entry begins, and its text.

    An entry ends at the line `end`, or before a line that begins with one of `starts`. So an entry that has
    lost its first or its last line is still kept apart from its neighbours.
    """
    block: list[str] = []
    first_line = 1
    for number, line in enumerate(lines, 1):
        line = line.lstrip("\ufeff")  # Files that were joined have several byte-order marks.
        is_end = end is not None and line.startswith(end[:2]) and " ".join(line.split()) == end
        if is_end or line.startswith(starts):
            if block:
                yield f"line {first_line}", "".join(block)
            block = []
        if not is_end and (block or line.strip()):
            if not block:
                first_line = number
            block.append(line)
    if block:
        yield f"line {first_line}", "".join(block)


def tagged_entries(
    texts: Iterable[tuple[str, str]], tag: str, convert: Callable[[Tags], Fields], outside: Iterable[str] = ()
) -> Iterator[Entry]:
    """Yield an entry for each text that has tags, other than those that stand `outside` the entries.

    `tag` is a pattern for the start of a field's line, with the tag itself as its group.
    """
    pattern = re.compile(rf"\n{tag}")
    for where, text in texts:
        parts = pattern.split(f"\n{text}")
        tags = Tags()
        for name, value in zip(parts[1::2], map(str.strip, parts[2::2]), strict=True):
            if value:
                tags.setdefault(name, []).append(value)
        if tags.keys() - outside:
            yield Entry(partial(convert, tags), where)
