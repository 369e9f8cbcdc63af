"""Estimate the memory and time that a Snakemake job asks its scheduler for.

Both grow linearly with the job's input. A second attempt asks for twice as much, and a third for three times.
"""

from collections.abc import Callable
from math import ceil
from pathlib import Path
from typing import Any

Size = Callable[[Any], float]  # It takes a job's wildcards, and returns a size in MB.
LinearCost = tuple[float, float]  # These are a base amount, and how much more each MB of input needs.
# Training needs this many times a model's size, for weights, gradients, optimiser moments and activations.
TRAINING_MEMORY_FACTOR = 16


def megabytes(*paths: Path) -> float:
    """Return the total size of these files and folders, in MB.

    What is not yet made counts as 0. That is enough, since Snakemake asks again when the job is due.
    """
    files = (file for path in paths for file in (path, *path.rglob("*")))
    return sum(file.stat().st_size for file in files if file.is_file()) / 2**20


def job_resources(
    size: Size, memory: LinearCost, minutes: LinearCost, model: Size = lambda _: 0
) -> dict[str, Callable[..., int]]:
    """Return a rule's `mem_mb` and `runtime` resources, as functions that Snakemake calls for each job.

    `size` measures the job's input, and `model` the weights that it trains. `memory` is in MB.
    """
    base_mb, mb_per_input_mb = memory
    base_minutes, minutes_per_input_mb = minutes

    def mem_mb(wildcards: Any, attempt: int) -> int:
        needed = base_mb + mb_per_input_mb * size(wildcards) + TRAINING_MEMORY_FACTOR * model(wildcards)
        return ceil(attempt * needed)

    def runtime(wildcards: Any, attempt: int) -> int:
        return ceil(attempt * (base_minutes + minutes_per_input_mb * size(wildcards)))

    return {"mem_mb": mem_mb, "runtime": runtime}
