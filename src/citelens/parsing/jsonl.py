"""Paper records as JSON lines: the form in which they are given, cached and printed."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from citelens.errors import format_validation_error
from citelens.io.files import READ_ERRORS, open_bytes, uncompressed_name
from citelens.parsing.limits import MAX_TEXT_BYTES, UnreadableError, too_large
from citelens.parsing.record import Paper


class ParseResult(NamedTuple):
    """A record, or the fault that there is none."""

    place: str  # the file, with the line if it holds many records
    record: bytes = b""
    error: str | None = None
    lasting: bool = True  # whether another try would end the same


def holds_records(path: Path) -> bool:
    return uncompressed_name(path).suffix == ".jsonl"


def read_records(name: str, path: Path) -> Iterator[ParseResult]:
    number, empty = 0, True
    try:
        with open_bytes(path) as file:
            while line := file.readline(MAX_TEXT_BYTES + 1):
                number += 1
                if len(line) > MAX_TEXT_BYTES:
                    empty = False
                    yield ParseResult(f"{name}:{number}", error=too_large(MAX_TEXT_BYTES))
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
    try:
        return Paper.model_validate_json(record)
    except ValidationError as error:
        raise UnreadableError(f"damaged record: {format_validation_error(error)}") from None


def dump_record(paper: Paper) -> bytes:
    return paper.model_dump_json().encode()
