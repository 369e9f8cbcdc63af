"""Parse files in worker processes, so that a file that hangs or crashes a library fails alone.

A paper's file gives a `ParseResult`, which holds the paper's record as JSON, or else an error message. An
export gives one for each entry. A worker only recognises it, and the calling process then reads it entry by
entry, so that neither the time limit nor the memory for its records depends on its length.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from pathlib import Path

from pebble import ProcessExpired

from citelens.config.parsing import PdfLibrary
from citelens.io.progress import track
from citelens.parsing.drafts.tex_project import names_other_files
from citelens.parsing.exports.detection import ExportFoundError
from citelens.parsing.exports.reading import read_export
from citelens.parsing.files import read_file
from citelens.parsing.jsonl import ParseResult, dump_record
from citelens.parsing.limits import MAX_SECONDS, UnreadableError
from citelens.parsing.pool import worker_pool

# This many files are queued for each worker, so that one slow file leaves no worker idle for long.
IN_FLIGHT = 32


def parse_files(
    files: Iterable[tuple[str, Path]], pdf_library: PdfLibrary, workers: int
) -> Iterator[ParseResult]:
    """Yield the results of each (name, path), in the order given. Every file has at least one."""
    pending: deque[tuple[str, Path, Future[ParseResult | None]]] = deque()
    with worker_pool(workers) as pool:
        for name, path in files:
            future = pool.schedule(_parse, [name, path, pdf_library], timeout=MAX_SECONDS)
            pending.append((name, path, future))
            while len(pending) > IN_FLIGHT * workers:
                yield from _results(*pending.popleft())
        while pending:
            yield from _results(*pending.popleft())


def _parse(name: str, path: Path, pdf_library: PdfLibrary) -> ParseResult | None:
    """Parse one file in a worker, and turn any exception into an error message. An export gives None."""
    cacheable = not names_other_files(path)  # The cache would not notice a change to those files.
    try:
        return ParseResult(name, dump_record(read_file(path, pdf_library)), cacheable=cacheable)
    except ExportFoundError:
        return None
    except UnreadableError as error:
        # An error of the operating system, such as a missing permission, may be gone at the next try.
        is_transient = isinstance(error.__context__, OSError)
        return ParseResult(name, error=str(error), cacheable=cacheable and not is_transient)
    except Exception as error:
        return ParseResult(
            name,
            error=f"the reader failed on it ({error!r}); try another format of the paper",
            cacheable=cacheable,
        )


def _results(name: str, path: Path, future: Future[ParseResult | None]) -> Iterable[ParseResult]:
    """Return the worker's result, or the entries of the export that it found."""
    result = _wait(name, future)
    return [result] if result else track(read_export(name, path), f"entries read from {name}")


def _wait(name: str, future: Future[ParseResult | None]) -> ParseResult | None:
    """Wait for a worker's result, and turn a timeout or a crash into an error that is worth another try."""
    try:
        return future.result()
    except TimeoutError:
        cause = f"reading took more than {MAX_SECONDS} s"
    except ProcessExpired:
        cause = "the file crashed its reader"
    return ParseResult(name, error=f"{cause}; try another copy or format of the paper", cacheable=False)
