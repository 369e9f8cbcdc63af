"""Implement `citelens parse`, which prints paper records to standard output and errors to standard error.

A paper record is one line of JSON with a paper's metadata, sections and references. Queries also use
`read_files` for papers from outside the corpus. Nothing here is cached.
"""

import gc
import sys
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from citelens.config.parsing import PdfLibrary
from citelens.io.escapes import printable
from citelens.io.files import path_as_text
from citelens.io.machine import usable_cores
from citelens.io.progress import show_on_terminal, track
from citelens.parsing.folder import list_folder
from citelens.parsing.jsonl import ParseResult, dump_record, holds_records, read_records, validate_record
from citelens.parsing.limits import UnreadableError
from citelens.parsing.workers import parse_files


def print_records(paths: list[Path], pdf_library: PdfLibrary, cores: int | None) -> bool:
    """Print the record of each file, or of each file in a folder, and return whether all were readable."""
    show_on_terminal()
    gc.set_threshold(100_000)  # An export's references are millions of objects, none of them in a cycle.
    files = [file for path in paths for file in (list_folder(path).papers if path.is_dir() else [path])]
    all_readable = True
    for result in read_files(files, pdf_library, cores):
        if result.error:
            all_readable = False
            print(printable(f"{result.place}: {result.error}"), file=sys.stderr)
        else:
            sys.stdout.buffer.write(result.record + b"\n")
    return all_readable


def read_files(files: list[Path], pdf_library: PdfLibrary, cores: int | None) -> Iterator[ParseResult]:
    """Yield a record or an error for each paper in the files, in order.

    JSON-lines files are validated line by line. Other files are parsed on `cores` processes, or on all
    available cores if that is None.
    """
    cores = cores or usable_cores()
    for are_records, paths in groupby(files, holds_records):
        named = [(path_as_text(path), path) for path in paths]
        if are_records:
            for name, path in named:
                yield from map(_validated, read_records(name, path))
        else:
            by_file = groupby(parse_files(named, pdf_library, min(cores, len(named))), attrgetter("file"))
            for _, results in track(by_file, "files parsed", len(named)):
                yield from results


def _validated(result: ParseResult) -> ParseResult:
    """Return the result with its record in canonical form, or with an error if the record is invalid."""
    if result.error:
        return result
    try:
        return result._replace(record=dump_record(validate_record(result.record)))
    except UnreadableError as error:
        return result._replace(error=str(error))
