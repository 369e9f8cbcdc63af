"""The memory and time that a job asks for. They grow with its input, and again with each retry."""

from collections.abc import Callable
from math import ceil
from pathlib import Path
from typing import Any

Size = Callable[[Any], float]  # in MB, from a job's wildcards
Line = tuple[float, float]  # the least, and how much more for each MB of input


def megabytes(*paths: Path) -> float:
    """Of files and folders. What is not yet made has none: Snakemake asks again when the job is due."""
    files = (file for path in paths for file in (path, *path.rglob("*")))
    return sum(file.stat().st_size for file in files if file.is_file()) / 2**20


def job_resources(
    size: Size, memory: Line, minutes: Line, model: Size = lambda _: 0
) -> dict[str, Callable[..., int]]:
    """A `model` in training takes its weights, their gradients and moments, and its activations."""

    def mem_mb(wildcards: Any, attempt: int) -> int:
        return ceil(attempt * (memory[0] + memory[1] * size(wildcards) + 16 * model(wildcards)))

    def runtime(wildcards: Any, attempt: int) -> int:
        return ceil(attempt * (minutes[0] + minutes[1] * size(wildcards)))

    return {"mem_mb": mem_mb, "runtime": runtime}
