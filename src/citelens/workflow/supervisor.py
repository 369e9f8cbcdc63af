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
from collections.abc import Callable
from contextlib import suppress

import psutil

CANCEL_SECONDS = 60  # Snakemake gets this long to cancel a cluster's jobs.


def run_snakemake(
    arguments: list[str], environment: dict[str, str], read_line: Callable[[str], None] | None = None
) -> int:
    """Run Snakemake and return its exit status. On an interrupt, end it and its jobs before raising.

    With `read_line`, each line that Snakemake and its jobs print goes to that function, not to the terminal.
    """
    read_end, write_end = os.pipe()
    process = subprocess.Popen(
        [sys.executable, "-m", __name__, str(read_end), *arguments],
        env=environment,
        stdout=subprocess.PIPE if read_line else None,
        stderr=subprocess.STDOUT if read_line else None,
        errors="replace",
        pass_fds=[read_end],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),
    )
    os.close(read_end)
    try:
        if read_line and process.stdout:
            for line in process.stdout:
                read_line(line)
        return process.wait()
    finally:
        os.close(write_end)
        process.communicate()  # Snakemake could not end while a full pipe kept it waiting.


def _kill_descendants(only_jobs: bool) -> None:
    """Kill this process's descendants, or with `only_jobs` just the rules' scripts and their children.

    This is safe at any moment, since the next run deletes the outputs of a job that did not finish.
    """
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if not only_jobs or any(".snakemake/scripts" in word for word in process.cmdline()):
                for member in (process, *process.children(recursive=True)):
                    with suppress(psutil.Error):
                        member.kill()


def _stop_when_closed(pipe: int, stopping: threading.Event, finished: threading.Event) -> None:
    """Wait until the pipe closes, then interrupt Snakemake, kill its jobs and end this process.

    This sets `stopping` when it begins. The main thread sets `finished` when Snakemake has returned.
    """
    os.read(pipe, 1)
    stopping.set()
    devnull = os.open(os.devnull, os.O_WRONLY)  # Snakemake would report each killed job as a failure.
    for stream in (sys.stdout, sys.stderr):
        os.dup2(devnull, stream.fileno())
    # `_main` has made this signal raise KeyboardInterrupt in Snakemake.
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR1)
    # Snakemake cancels a cluster's jobs, but only waits for local ones.
    deadline = time.monotonic() + CANCEL_SECONDS
    while not finished.wait(0.1) and time.monotonic() < deadline:
        _kill_descendants(only_jobs=True)
    _kill_descendants(only_jobs=False)
    os._exit(1)


def _main(pipe: int, arguments: list[str]) -> None:
    """Run Snakemake in this child process, while a thread watches the pipe from the parent."""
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
