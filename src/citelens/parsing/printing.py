"""`citelens parse`: records on standard output, faults on standard error."""

import os
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from citelens.config.parsing import PdfLibrary
from citelens.io.escapes import printable
from citelens.io.files import path_as_text
from citelens.io.progress import show_on_terminal, track
from citelens.parsing.folder import list_folder
from citelens.parsing.jsonl import ParseResult, dump_record, holds_records, read_records, validate_record
from citelens.parsing.limits import UnreadableError
from citelens.parsing.workers import parse_files


def print_records(paths: list[Path], pdf_library: PdfLibrary, cores: int | None) -> bool:
    """Return whether every file gave its record."""
    show_on_terminal()
    files = [file for path in paths for file in (list_folder(path).papers if path.is_dir() else [path])]
    whole = True
    for outcome in read_files(files, pdf_library, cores):
        if outcome.error:
            whole = False
            print(printable(f"{outcome.place}: {outcome.error}"), file=sys.stderr)
        else:
            sys.stdout.buffer.write(outcome.record + b"\n")
    return whole


def read_files(files: list[Path], pdf_library: PdfLibrary, cores: int | None) -> Iterator[ParseResult]:
    cores = cores or len(os.sched_getaffinity(0))
    for are_records, paths in groupby(files, holds_records):
        named = [(path_as_text(path), path) for path in paths]
        if are_records:
            yield from (_checked(outcome) for file in named for outcome in read_records(*file))
        else:
            yield from track(
                parse_files(named, pdf_library, min(cores, len(named))), "files parsed", len(named)
            )


def _checked(outcome: ParseResult) -> ParseResult:
    try:
        return (
            outcome
            if outcome.error
            else outcome._replace(record=dump_record(validate_record(outcome.record)))
        )
    except UnreadableError as error:
        return outcome._replace(error=str(error))
