"""Parse files in worker processes, so that a file that hangs or crashes a library fails alone.

Each file gives a `ParseResult`, which holds the paper's record as JSON, or else an error message.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from pathlib import Path

from pebble import ProcessExpired

from citelens.config.parsing import PdfLibrary
from citelens.parsing.files import read_file
from citelens.parsing.jsonl import ParseResult, dump_record
from citelens.parsing.limits import MAX_SECONDS, UnreadableError
from citelens.parsing.pool import worker_pool

# This many files are queued for each worker, so that one slow file leaves no worker idle for long.
IN_FLIGHT = 32


def parse_files(
    files: Iterable[tuple[str, Path]], pdf_library: PdfLibrary, workers: int
) -> Iterator[ParseResult]:
    """Yield one result for each (name, path), in the order given."""
    pending: deque[tuple[str, Future[ParseResult]]] = deque()
    with worker_pool(workers) as pool:
        for name, path in files:
            pending.append((name, pool.schedule(_parse, [name, path, pdf_library], timeout=MAX_SECONDS)))
            while len(pending) > IN_FLIGHT * workers:
                yield _wait(*pending.popleft())
        while pending:
            yield _wait(*pending.popleft())


def _parse(name: str, path: Path, pdf_library: PdfLibrary) -> ParseResult:
    """Parse one file in a worker, and turn any exception into an error message."""
    try:
        return ParseResult(name, dump_record(read_file(path, pdf_library)))
    except UnreadableError as error:
        # An error of the operating system, such as a missing permission, may be gone at the next try.
        is_transient = isinstance(error.__context__, OSError)
        return ParseResult(name, error=str(error), cacheable=not is_transient)
    except Exception as error:
        return ParseResult(
            name, error=f"the reader failed on it ({error!r}); try another format of the paper"
        )


def _wait(name: str, future: Future[ParseResult]) -> ParseResult:
    """Wait for a worker's result, and turn a timeout or a crash into an error that is worth another try."""
    try:
        return future.result()
    except TimeoutError:
        cause = f"reading took more than {MAX_SECONDS} s"
    except ProcessExpired:
        cause = "the file crashed its reader"
    return ParseResult(name, error=f"{cause}; try another copy or format of the paper", cacheable=False)
