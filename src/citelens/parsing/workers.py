"""Parse files in worker processes, so that one which hangs or crashes a library costs only itself."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from itertools import chain
from pathlib import Path

from pebble import ProcessExpired

from citelens.config.parsing import PdfLibrary
from citelens.parsing.files import read_file
from citelens.parsing.jsonl import ParseResult, dump_record
from citelens.parsing.limits import MAX_SECONDS, UnreadableError
from citelens.parsing.pool import worker_pool

IN_FLIGHT = 32  # files per worker: enough that one slow file leaves no worker idle for long


def parse_files(
    files: Iterable[tuple[str, Path]], pdf_library: PdfLibrary, workers: int
) -> Iterator[ParseResult]:
    """One outcome for each (name, path), in their order."""
    pending: deque[tuple[str, Future[ParseResult]]] = deque()
    with worker_pool(workers) as pool:
        for file in chain(files, [None]):
            if file:
                pending.append((file[0], pool.schedule(_parse, [*file, pdf_library], timeout=MAX_SECONDS)))
            while len(pending) > (IN_FLIGHT * workers if file else 0):
                yield _wait(*pending.popleft())


def _parse(name: str, path: Path, pdf_library: PdfLibrary) -> ParseResult:
    try:
        return ParseResult(name, dump_record(read_file(path, pdf_library)))
    except UnreadableError as error:
        return ParseResult(name, error=str(error), lasting=not isinstance(error.__context__, OSError))
    except Exception as error:
        return ParseResult(
            name, error=f"the reader failed on it ({error!r}); try another format of the paper"
        )


def _wait(name: str, future: Future[ParseResult]) -> ParseResult:
    try:
        return future.result()
    except TimeoutError:
        cause = f"reading took more than {MAX_SECONDS} s"
    except ProcessExpired:
        cause = "the file crashed its reader"
    return ParseResult(name, error=f"{cause}; try another copy or format of the paper", lasting=False)
