"""Run Snakemake so that it and its jobs end whenever the command that started them does.

The command holds one end of a pipe, which closes however it ends, even by SIGKILL. Snakemake's process
watches the other. Both Snakemake and its jobs ignore Ctrl-C, so that none of them prints a traceback.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

CANCEL_SECONDS = 60  # for Snakemake to cancel a cluster's jobs


def run_snakemake(arguments: list[str], environment: dict[str, str]) -> int:
    """Run Snakemake and return its exit status. On an interrupt, end it and its jobs before raising."""
    watched, held = os.pipe()
    process = subprocess.Popen(
        [sys.executable, "-m", __name__, str(watched), *arguments],
        env=environment,
        pass_fds=[watched],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),
    )
    os.close(watched)
    try:
        return process.wait()
    finally:
        os.close(held)
        process.wait()


def _kill_descendants(only_jobs: bool) -> None:
    """Kill this process's descendants. Outputs are whole or discarded whenever a job is killed."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if not only_jobs or any(".snakemake/scripts" in word for word in process.cmdline()):
                for member in (process, *process.children(recursive=True)):
                    with suppress(psutil.Error):
                        member.kill()


def _stop_when_closed(pipe: int, stopping: threading.Event, finished: threading.Event) -> None:
    os.read(pipe, 1)
    stopping.set()
    silence = os.open(os.devnull, os.O_WRONLY)  # Snakemake would report each killed job as a failure
    for stream in (sys.stdout, sys.stderr):
        os.dup2(silence, stream.fileno())
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR1)
    # Snakemake cancels a cluster's jobs, but only waits for local ones.
    deadline = time.monotonic() + CANCEL_SECONDS
    while not finished.wait(0.1) and time.monotonic() < deadline:
        _kill_descendants(only_jobs=True)
    _kill_descendants(only_jobs=False)
    os._exit(1)


def _main(pipe: int, arguments: list[str]) -> None:
    stopping, finished = threading.Event(), threading.Event()
    signal.signal(signal.SIGUSR1, signal.default_int_handler)
    watcher = threading.Thread(target=_stop_when_closed, args=(pipe, stopping, finished), daemon=True)
    try:
        watcher.start()
        from snakemake.cli import main

        sys.argv = ["snakemake", *arguments]
        main()
    finally:
        finished.set()
        if stopping.is_set():
            watcher.join()


if __name__ == "__main__":
    _main(int(sys.argv[1]), sys.argv[2:])
