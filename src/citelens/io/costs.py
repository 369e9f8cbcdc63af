"""Account for cached work, so that the report shows a method's full cost even when its jobs hit the cache.

A job is one process of the Snakemake workflow. The cache stores each entry's cost beside it, and enters that
cost in `ledger` on a hit. The job saves the ledger beside Snakemake's benchmark file, which holds what the
job itself used, and the report adds the two.
"""

import json
import resource
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from citelens.io.atomic import atomic_write
from citelens.io.machine import peak_megabytes


class Cost(NamedTuple):
    """The elapsed time, CPU time and peak memory of some work."""

    seconds: float = 0
    cpu_seconds: float = 0
    peak_mb: float = 0

    def share(self, parts: int) -> "Cost":
        """Return the cost of one of so many equal parts of the work."""
        return Cost(self.seconds / parts, self.cpu_seconds / parts, self.peak_mb)


NO_COST = Cost()


def total(costs: Iterable[Cost]) -> Cost:
    """Add up the times, and take the largest memory."""
    seconds, cpu_seconds, peaks_mb = zip(NO_COST, *costs, strict=True)
    return Cost(sum(seconds), sum(cpu_seconds), max(peaks_mb))


class Ledger:
    """The cache entries that one job made, and the costs of those that it reused."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        """Forget all entries."""
        self.made: set[str] = set()
        self.reused: dict[str, Cost] = {}

    def save(self, path: Path) -> None:
        """Write the entries as JSON, which `reused_cost` reads."""
        with atomic_write(path) as file:
            file.write(json.dumps({"made": sorted(self.made), "reused": self.reused}).encode())


ledger = Ledger()  # This is the ledger of the job that this process runs.


def reused_cost(saved_ledgers: Iterable[Path]) -> Cost:
    """Return the cost of the entries that these jobs reused and none of them made. Each counts once."""
    jobs = [json.loads(path.read_text()) for path in saved_ledgers]
    made = {key for job in jobs for key in job["made"]}
    reused = {key: Cost(*cost) for job in jobs for key, cost in job["reused"].items() if key not in made}
    return total(reused.values())


class Stopwatch:
    """Measures the work of this process and, with `workers`, that of its child processes."""

    def __init__(self, workers: bool = False) -> None:
        self._workers = workers
        self._start = self._now()

    def lap(self) -> Cost:
        """Return the cost since the last lap, or since the start."""
        start, end = self._start, self._now()
        self._start = end
        return Cost(end.seconds - start.seconds, end.cpu_seconds - start.cpu_seconds, end.peak_mb)

    def _now(self) -> Cost:
        """Return the readings of the wall clock and the CPU clock, and the peak memory so far."""
        cpu_seconds = time.process_time()
        peak_mb = peak_megabytes()
        if self._workers:
            ended = resource.getrusage(resource.RUSAGE_CHILDREN)
            cpu_seconds += ended.ru_utime + ended.ru_stime
            for worker in psutil.Process().children():
                with suppress(psutil.Error):  # The worker may just have ended.
                    times = worker.cpu_times()
                    cpu_seconds += times.user + times.system
                    peak_mb += worker.memory_info().rss / 2**20
        return Cost(time.perf_counter(), cpu_seconds, peak_mb)
