"""Allow one run at a time in a results folder, and delete the half-written outputs of killed jobs.

The run holds a lock file. Each job holds a marker file that lists its outputs, and removes it on success. So
a marker that is left over tells the next run what to delete.

Unlike Snakemake's locks and records, these lie with the results, and the locks end with their process. So
they hold however a run was started or killed, and nothing ever needs unlocking.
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

LOCK_FOLDER = ".running"  # This folder of the results holds the lock files and the jobs' markers.


def try_lock(file: IO[str]) -> bool:
    """Lock an open file until it is closed, without waiting. Return False if it is locked already."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class ResultsLock:
    """The lock on a results folder. Acquiring it also cleans up after earlier runs' killed jobs."""

    def __init__(self, results: Path) -> None:
        self._results = results
        self._lock: IO[str] | None = None

    def acquire_if_free(self) -> None:
        """Acquire the lock of a folder that an earlier run has used, unless it is busy or read-only.

        Call this before the jobs are planned, so that half-written outputs are not taken for finished ones.
        """
        if (self._results / LOCK_FOLDER).is_dir():
            with suppress(OSError):
                self._try_acquire()

    def acquire(self) -> None:
        """Acquire the lock unless it is held here already, or exit with a message that says why not."""
        try:
            acquired = self._lock is not None or self._try_acquire()
        except OSError as error:
            sys.exit(
                f"Error: {self._results.resolve()} cannot be written to and locked ({error}). Choose another."
            )
        if not acquired:
            sys.exit(
                f"Error: Another run is writing to {self._results.resolve()}. Wait for it, or choose another."
            )

    def _try_acquire(self) -> bool:
        """Take the lock and clean up, or return False if another run holds it."""
        (self._results / LOCK_FOLDER).mkdir(parents=True, exist_ok=True)
        lock = (self._results / LOCK_FOLDER / "lock").open("w")
        if not try_lock(lock):
            lock.close()
            return False
        self._lock = lock
        self._clean_up_unfinished_jobs()
        return True

    def _clean_up_unfinished_jobs(self) -> None:
        """Delete the outputs of each job that left a marker, after waiting for any that is still running."""
        for marker in (self._results / LOCK_FOLDER).glob("*.json"):
            with suppress(FileNotFoundError), marker.open("r+") as file:
                if not try_lock(file):
                    print("Waiting for a job that an earlier run left running.", file=sys.stderr)
                    fcntl.flock(file, fcntl.LOCK_EX)
                if marker.exists():  # A job that ended well in the meantime has removed it.
                    self._delete_outputs(file.read())
                    marker.unlink()

    def _delete_outputs(self, marker_text: str) -> None:
        """Delete the files and folders that a marker lists, but nothing outside the results."""
        with suppress(ValueError):  # The job died while it wrote the list, and so before any output.
            for name in filter(None, json.loads(marker_text)):
                if Path(name).parts[0] == REPORT and is_foreign(self._results, name):
                    continue  # The user put this file there after the job ended.
                if ".." in Path(name).parts or Path(name).is_absolute():
                    continue
                path = self._results / name
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink(missing_ok=True)


@contextmanager
def guard_outputs(results: Path, outputs: Iterable[str]) -> Iterator[None]:
    """Mark a job's outputs as unfinished during the block.

    Unless the block ends without an error, the next run deletes them before it plans its jobs.
    """
    names = [str(Path(output).relative_to(results)) for output in outputs]
    (results / LOCK_FOLDER).mkdir(parents=True, exist_ok=True)
    marker = results / LOCK_FOLDER / f"{fingerprint(names)}.json"
    with marker.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.truncate(0)
        print(json.dumps(names), file=file, flush=True)
        forget_report(results, names)
        yield
        record_report(results, names)
        marker.unlink(missing_ok=True)
