"""One run at a time in a results folder, and no half-written output in it.

Unlike Snakemake's locks and records, these lie with the results and end with their process. So they hold
however a run was started or killed, and nothing ever needs unlocking.
"""

import fcntl
import json
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from citelens.io.fingerprints import fingerprint
from citelens.workflow.ownership import REPORT, forget_report, is_foreign, record_report

FOLDER = ".running"


def try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class ResultsLock:
    def __init__(self, results: Path) -> None:
        self._results = results
        self._lock: IO[str] | None = None

    def enter_if_free(self) -> None:
        """Before the jobs are planned. A dry run may look at a folder that is busy or read-only."""
        if (self._results / FOLDER).is_dir():
            with suppress(OSError):
                self._enter()

    def enter(self) -> None:
        try:
            entered = self._lock or self._enter()
        except OSError as error:
            sys.exit(
                f"Error: {self._results.resolve()} cannot be written to and locked ({error}). Choose another."
            )
        if not entered:
            sys.exit(
                f"Error: Another run is writing to {self._results.resolve()}. Wait for it, or choose another."
            )

    def _enter(self) -> bool:
        (self._results / FOLDER).mkdir(parents=True, exist_ok=True)
        lock = (self._results / FOLDER / "lock").open("w")
        if not try_lock(lock):
            lock.close()
            return False
        self._lock = lock
        for marker in (self._results / FOLDER).glob("*.json"):
            with suppress(FileNotFoundError), marker.open("r+") as file:
                if not try_lock(file):
                    print("Waiting for a job that an earlier run left running.", file=sys.stderr)
                    fcntl.flock(file, fcntl.LOCK_EX)
                if marker.exists():
                    self._discard(file.read())
                    marker.unlink()
        return True

    def _discard(self, listed: str) -> None:
        with suppress(ValueError):  # the job died while it wrote the list, before any output
            for name in filter(None, json.loads(listed)):
                path = self._results / name
                if Path(name).parts[0] == REPORT and is_foreign(self._results, name):
                    continue  # it was put there after the job ended
                if ".." not in Path(name).parts and not Path(name).is_absolute():
                    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


@contextmanager
def writing(results: Path, outputs: Iterable[str]) -> Iterator[None]:
    """Unless the block ends well, the next run deletes the outputs before it plans its jobs."""
    names = [str(Path(output).relative_to(results)) for output in outputs]
    (results / FOLDER).mkdir(parents=True, exist_ok=True)
    marker = results / FOLDER / f"{fingerprint(names)}.json"
    with marker.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.truncate(0)
        print(json.dumps(names), file=file, flush=True)
        forget_report(results, names)
        yield
        record_report(results, names)
        marker.unlink(missing_ok=True)
