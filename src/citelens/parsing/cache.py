"""Parse each file once. Its cached records hold until the file, the readers or the PDF library change."""

import gzip
import io
import json
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path

import numpy as np

from citelens.config.parsing import PdfLibrary, installed_pdf_library
from citelens.io.cache import Cache, cache_key
from citelens.io.costs import Stopwatch
from citelens.io.fingerprints import file_fingerprint
from citelens.io.progress import log, track
from citelens.parsing.jsonl import ParseResult
from citelens.parsing.workers import parse_files

ENTRY_LAYOUT = 2  # This is part of each key, so raise it with any change to `_pack`.
TIMED_TOGETHER = 100  # files. The workers overlap, so no file can be timed alone.


def parse_new_files(
    files: dict[str, Path], cache: Cache, pdf_library: PdfLibrary, workers: int
) -> Iterator[ParseResult]:
    """Yield every file's results in order of name, parsing only the files that the cache lacks."""
    library = installed_pdf_library(pdf_library)
    keys = {
        name: cache_key("read_papers", ENTRY_LAYOUT, library, file_fingerprint([path]))
        for name, path in files.items()
    }
    new = [(name, path) for name, path in files.items() if cache.get(keys[name]) is None]
    log.info("parsing %d of %d files", len(new), len(files))

    uncached: dict[str, list[np.ndarray]] = {}
    stopwatch = Stopwatch(workers=True)
    by_file = groupby(parse_files(new, pdf_library, workers), attrgetter("file"))
    packed = track(((name, *_pack(name, results)) for name, results in by_file), "files parsed", len(new))
    while batch := list(islice(packed, TIMED_TOGETHER)):
        cost = stopwatch.lap().share(len(batch))
        for name, arrays, cacheable in batch:
            if cache.folder and cacheable:
                cache.put(keys[name], arrays, cost)
            else:  # A timeout or a read error may not recur, so the next run tries that file again.
                uncached[name] = arrays

    for name in sorted(files):
        if arrays_of_file := uncached.get(name) or cache.get(keys[name]):
            yield from _unpack(name, arrays_of_file)
        else:  # The cache was deleted during the job.
            yield from parse_files([(name, files[name])], pdf_library, 1)


def _pack(name: str, results: Iterable[ParseResult]) -> tuple[list[np.ndarray], bool]:
    """Return a file's results as a cache entry, and whether it may be cached.

    The entry is compressed text with two lines for each result: the end of its place with its error, and its
    record. The file's name is left out, since the file may be found under another.
    """
    buffer = io.BytesIO()
    cacheable = True
    with gzip.GzipFile(fileobj=buffer, mode="wb", compresslevel=1, mtime=0) as lines:
        for result in results:
            cacheable &= result.cacheable
            header = json.dumps([result.place.removeprefix(name), result.error])
            lines.write(b"%s\n%s\n" % (header.encode(), result.record))
    return [np.frombuffer(buffer.getvalue(), np.uint8)], cacheable


def _unpack(name: str, arrays: list[np.ndarray]) -> Iterator[ParseResult]:
    """Yield the results that `_pack` stored."""
    with gzip.GzipFile(fileobj=io.BytesIO(arrays[0].tobytes())) as lines:
        for header, record in zip(lines, lines, strict=True):
            entry, error = json.loads(header)
            yield ParseResult(name + entry, record.rstrip(), error, export=name if entry else None)
