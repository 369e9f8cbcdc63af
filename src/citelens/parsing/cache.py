"""Parse each file once. Its cached record holds until the file, the readers or the PDF library change."""

import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from citelens.config.parsing import PdfLibrary, installed_pdf_library
from citelens.io.cache import Cache, cache_key
from citelens.io.costs import Stopwatch
from citelens.io.fingerprints import file_fingerprint
from citelens.io.progress import log, track
from citelens.parsing.jsonl import ParseResult
from citelens.parsing.workers import parse_files

TIMED_TOGETHER = 100  # files. The workers overlap, so no file can be timed alone.


def parse_new_files(
    files: dict[str, Path], cache: Cache, pdf_library: PdfLibrary, workers: int
) -> Iterator[ParseResult]:
    """Yield every file's result in order of name, parsing only the files that the cache lacks."""
    library = installed_pdf_library(pdf_library)
    keys = {name: cache_key("read_papers", library, file_fingerprint([path])) for name, path in files.items()}
    new = [(name, path) for name, path in files.items() if cache.get(keys[name]) is None]
    log.info("parsing %d of %d files", len(new), len(files))

    uncached: dict[str, ParseResult] = {}
    stopwatch = Stopwatch(workers=True)
    results = track(parse_files(new, pdf_library, workers), "files parsed", len(new))
    while batch := list(islice(results, TIMED_TOGETHER)):
        cost = stopwatch.lap().share(len(batch))
        for result in batch:
            if cache.folder and result.cacheable:
                cache.put(keys[result.place], _to_arrays(result), cost)
            else:  # A timeout or a read error may not recur, so the next run tries that file again.
                uncached[result.place] = result

    for name in sorted(files):
        if name in uncached:
            yield uncached[name]
        elif entry := cache.get(keys[name]):
            record, error = (array.tobytes() for array in entry)
            yield ParseResult(name, zlib.decompress(record), error.decode() or None)
        else:  # The cache was deleted during the job.
            yield from parse_files([(name, files[name])], pdf_library, 1)


def _to_arrays(result: ParseResult) -> list[np.ndarray]:
    contents = (zlib.compress(result.record, 1), (result.error or "").encode(errors="replace"))
    return [np.frombuffer(content, np.uint8) for content in contents]
