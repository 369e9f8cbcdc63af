"""Split BibTeX into entries and fields, with @string and crossref resolved.

Programs write their entries in one plain form, which a regular expression reads several times faster than
bibtexparser does. bibtexparser reads everything else, such as definitions, comments and damaged entries.
"""

import logging
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # Damaged entries are reported with their place.


def _braced(depth: int) -> str:
    """Return a pattern for text within braces, which may be nested this deep."""
    inner = f"|{_braced(depth - 1)}" if depth > 1 else ""
    return rf"\{{[^{{}}\\]*+(?:(?:\\.{inner})[^{{}}\\]*+)*+\}}"


_BLOCK_START = re.compile(r"\n(?=[ \t]*@\w+[ \t]*[{(])")
_PLAIN_START = re.compile(r"\s*@(?!(?i:string|comment|preamble)\b)(\w+)\{\s*([^,{}\n]*),")
# The comma after a field is optional, since it is often forgotten.
_PLAIN_FIELD = re.compile(rf"\s*(\w[^=,{{}}\n]*)=\s*({_braced(5)}|\w+)(?:\s*,|(?=\s*[\n}}]))", re.DOTALL)
# This matches an entry or a field that is commented out, but not a wrapped abstract's line "% of ...".
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*%+[ \t]*(?:@\w+\s*[{(].*|[\w-]+\s*=.*)$")
# This matches an escaped brace that Web of Science has split between two lines.
_WRAPPED_ESCAPE = re.compile(r"(?<!\\)\\\n   ([{}])")
# This matches what gives a value its structure: braces, quotes and the "#" that joins its parts.
_DELIMITER = re.compile(r'(?<!\\)[{}"#]')
# An entry does not take these fields from the entry that it names in `crossref`.
_NOT_INHERITED = {"title", "subtitle", "doi", "eprint", "url", "abstract", "file", "pages", "note", "pmid"}


class RawEntry(NamedTuple):
    """An entry's type, its citation key and its values, which are still LaTeX."""

    kind: str
    key: str
    values: dict[str, str]  # The names are in lower case, with only their letters and digits.


def parse_bibtex(text: str) -> list[tuple[int, RawEntry | None]]:
    """Return each entry with its line number. A damaged entry is None."""
    strings: dict[str, str] = {}
    entries: list[tuple[int, RawEntry | None]] = []
    line = 1
    for block in _BLOCK_START.split(text):
        if plain := _plain_entry(block, strings):
            entries.append((line, plain))
        else:
            entries += [(line + offset, entry) for offset, entry in _other_entries(block, strings)]
        line += block.count("\n") + 1

    by_key = {entry.key.lower(): entry for _, entry in entries if entry}
    for entry in (entry for _, entry in entries if entry):
        _inherit(entry.values, by_key)
    return [(line, entry) for line, entry in entries if not entry or entry.kind not in ("set", "xdata")]


def _plain_entry(block: str, strings: Mapping[str, str]) -> RawEntry | None:
    """Return the entry if the block is one entry whose values are all in braces or single words."""
    start = _PLAIN_START.match(block)
    if not start:
        return None
    values: dict[str, str] = {}
    position = start.end()
    while field := _PLAIN_FIELD.match(block, position):
        name, value = field.groups()
        values.setdefault(_field_name(name), value[1:-1] if value[0] == "{" else _evaluate(value, strings))
        position = field.end()
    return RawEntry(start[1].lower(), start[2].strip(), values) if block[position:].strip() == "}" else None


def _other_entries(block: str, strings: dict[str, str]) -> Iterator[tuple[int, RawEntry | None]]:
    """Yield the block's entries with their lines within it, and add its definitions to `strings`."""
    from bibtexparser import model
    from bibtexparser.splitter import Splitter

    for found in Splitter(_WRAPPED_ESCAPE.sub(r"\\\1\n", _COMMENT_LINE.sub("", block))).split().blocks:
        part = found
        while getattr(part, "ignore_error_block", None) is not None:  # A repeated key or field is no damage.
            part = part.ignore_error_block
        if isinstance(part, model.String):
            strings[part.key.lower()] = _evaluate(part.value, strings)
        elif isinstance(part, model.Entry):
            values = {_field_name(field.key): _evaluate(field.value, strings) for field in part.fields[::-1]}
            yield part.start_line, RawEntry(part.entry_type.lower(), part.key, values)
        elif isinstance(part, model.ParsingFailedBlock) and not part.raw.lower().startswith("@comment"):
            yield part.start_line, None


@cache
def _field_name(name: str) -> str:
    """Normalise a field's name, without a comment that stands on the lines before it."""
    return re.sub(r"[\W_]", "", name.rpartition("\n")[2].lower())


def _evaluate(value: str, strings: Mapping[str, str]) -> str:
    """Return a value without its outer braces or quotes, and with the @string names in it replaced."""
    cuts = [-1]
    depth, quoted = 0, False
    for mark in _DELIMITER.finditer(value) if "#" in value else ():
        if mark[0] in "{}":
            depth += 1 if mark[0] == "{" else -1
        elif mark[0] == '"' and not depth:
            quoted = not quoted
        elif not depth and not quoted:
            cuts.append(mark.start())
    parts = (value[start + 1 : end].strip() for start, end in zip(cuts, [*cuts[1:], None], strict=True))
    return "".join(
        part[1:-1] if part.startswith(("{", '"')) else strings.get(part.lower(), part) for part in parts
    )


def _inherit(values: dict[str, str], by_key: Mapping[str, RawEntry]) -> None:
    """Fill in the values that the entry leaves to the entries in its `crossref` and `xdata` fields."""
    for key in f"{values.get('crossref', '')},{values.get('xdata', '')}".split(","):
        if key and (parent := by_key.get(key.strip().lower())):
            inherited = {name: value for name, value in parent.values.items() if name not in _NOT_INHERITED}
            inherited.setdefault("booktitle", parent.values.get("title", ""))
            values |= inherited | values
