"""Run a pool of worker processes that end with their parent, and print nothing when it is interrupted.

Papers are parsed and staged in such a pool. It is Pebble's, which can time out or lose one worker and go on
with the others.
"""

import ctypes
import os
import signal
import sys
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
    pool = ProcessPool(
        workers, initializer=_initialize_worker, initargs=[os.getpid()], context=get_context("fork")
    )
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


def _initialize_worker(parent: int) -> None:
    """Have Linux end this worker when its parent ends. Pebble has already made it ignore Ctrl-C."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _INTERRUPTS)
