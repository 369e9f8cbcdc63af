"""Worker processes that print nothing when the run is interrupted, and that end with their parent."""

import ctypes
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import get_context

from pebble import ProcessPool

_PR_SET_PDEATHSIG = 1  # from <linux/prctl.h>
_INTERRUPTS = {signal.SIGINT, signal.SIGTERM}


@contextmanager
def worker_pool(workers: int) -> Iterator[ProcessPool]:
    """Yield a running pool, and stop its workers at the end without waiting for their tasks."""
    # Spawned workers would run the calling Snakemake script again.
    pool = ProcessPool(workers, initializer=_prepare, initargs=[os.getpid()], context=get_context("fork"))
    try:
        # A new worker has its parent's signal handlers, so signals must wait until it has replaced them.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _INTERRUPTS)
        try:
            _ = pool.active  # starts the workers
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        yield pool
    finally:
        pool.stop()
        pool.join()


def _prepare(parent: int) -> None:
    """Have the kernel end this worker when its parent ends. Pebble has already made it ignore Ctrl-C."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _INTERRUPTS)
