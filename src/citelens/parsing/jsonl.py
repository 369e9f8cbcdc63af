"""Read and write paper records as JSON lines, one paper to a line.

A paper record holds a paper's metadata, sections and references. Users may supply records in this form
instead of PDFs, and it is also the form in which parsed papers are cached and printed.
"""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from citelens.errors import format_validation_error
from citelens.io.files import READ_ERRORS, open_bytes, uncompressed_name
from citelens.parsing.exports.detection import export_format, read_head
from citelens.parsing.limits import MAX_TEXT_BYTES, UnreadableError, too_large
from citelens.parsing.record import Paper


class ParseResult(NamedTuple):
    """The result of reading one paper: its record as JSON, or the error that explains why there is none."""

    place: str  # the file's name, with the number of the line or entry if it holds many records
    record: bytes = b""
    error: str | None = None
    cacheable: bool = True  # whether another try would give the same result, so that this one may be cached
    export: str | None = None  # the file's name, if this is one entry of an export

    @property
    def file(self) -> str:
        """Return the name of the paper's file, or of the export that lists it."""
        return self.export or self.place


def holds_records(path: Path) -> bool:
    """Return whether the file is named as JSON lines, compressed or not, and is no database's export."""
    if uncompressed_name(path).suffix != ".jsonl":
        return False
    try:
        # A pipe can be read only once, so it is not examined.
        return not path.is_file() or export_format(read_head(path)) is None
    except READ_ERRORS:  # `read_records` reports the error.
        return True


def read_records(name: str, path: Path) -> Iterator[ParseResult]:
    """Yield each non-blank line of a JSON-lines file, not yet validated, with "name:line" as its place.

    A line that is too long, an empty file and a failure to read are yielded as errors.
    """
    number = 0
    empty = True
    try:
        with open_bytes(path) as file:
            while line := file.readline(MAX_TEXT_BYTES + 1):
                number += 1
                if len(line) > MAX_TEXT_BYTES:
                    empty = False
                    yield ParseResult(f"{name}:{number}", error=too_large(MAX_TEXT_BYTES))
                    # Skip the rest of the line without holding it in memory.
                    while line and not line.endswith(b"\n"):
                        line = file.readline(MAX_TEXT_BYTES)
                elif record := line.removeprefix(codecs.BOM_UTF8).strip():
                    empty = False
                    yield ParseResult(f"{name}:{number}", record)
        if empty:
            yield ParseResult(name, error="the file is empty")
    except READ_ERRORS as error:
        yield ParseResult(name, error=f"reading stopped at line {max(1, number)}: {error}")


def validate_record(record: bytes) -> Paper:
    """Return the paper that a line of JSON describes, or raise an UnreadableError if it is invalid."""
    try:
        return Paper.model_validate_json(record)
    except ValidationError as error:
        raise UnreadableError(f"damaged record: {format_validation_error(error)}") from None


def dump_record(paper: Paper) -> bytes:
    """Return the paper as one line of JSON, without a line break."""
    return paper.model_dump_json().encode()
