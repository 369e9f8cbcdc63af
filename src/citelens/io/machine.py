"""Ask the operating system for what Linux and macOS give in different ways."""

import os
import resource
import sys


def usable_cores() -> int:
    """Return the number of cores that this process may use. macOS cannot limit them."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def peak_megabytes(who: int = resource.RUSAGE_SELF) -> float:
    """Return the peak memory of this process or its children. macOS counts in bytes, and Linux in KB."""
    return resource.getrusage(who).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
