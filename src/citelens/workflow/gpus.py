"""Find the machine's GPUs, and give each job a different one.

Snakemake only counts GPUs, and does not say which one a job should use. So jobs claim them with lock files.
"""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from citelens.io.fingerprints import fingerprint
from citelens.workflow.lock import try_lock

VISIBLE_DEVICES = "CUDA_VISIBLE_DEVICES"


def _output_of(*command: str) -> str:
    """Return what a command prints, or "" if it is not installed or fails."""
    if not shutil.which(command[0]):
        return ""
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    return process.stdout if process.returncode == 0 else ""


def visible_gpus() -> list[str]:
    """Return the ids of the GPUs that this process may use, without importing torch."""
    if VISIBLE_DEVICES in os.environ:
        listed = map(str.strip, os.environ[VISIBLE_DEVICES].split(","))
        return [gpu for gpu in listed if gpu not in ("", "-1")]
    return _output_of("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader").split()


@cache
def _gpu_partitions() -> list[str]:
    """Return SLURM's partitions that are up and have GPUs. The default one has a "*" after its name."""
    rows = map(str.split, _output_of("sinfo", "--noheader", "--format=%P %a %G").splitlines())
    return list(dict.fromkeys(row[0] for row in rows if row[1] == "up" and "gpu" in row[2]))


@cache
def has_gpus(on_cluster: bool) -> bool:
    """Return whether jobs can get a GPU. A cluster's login node seldom has one, so SLURM is asked too."""
    return bool(visible_gpus() or (on_cluster and _gpu_partitions()))


def gpu_partition(preferred: str | None) -> str | None:
    """Return the SLURM partition for a job that needs a GPU.

    That is the user's `preferred` partition if it has GPUs, or else the default partition if it has, or else
    the first that has. Where SLURM lists no GPUs, it is `preferred`.
    """
    default_first = sorted(_gpu_partitions(), key=lambda name: not name.endswith("*"))
    names = [name.rstrip("*") for name in default_first]
    if not names or set(names) & set(str(preferred).split(",")):
        return preferred
    return names[0]


@contextmanager
def reserve_gpu(locks: Path) -> Iterator[None]:
    """Wait for a free GPU, make it the only visible one, and hold its lock file in `locks` during the block.

    Enter this before importing torch. With only one GPU visible, as under a scheduler, it does nothing.
    """
    gpus = visible_gpus()
    if len(gpus) < 2:
        yield
        return
    while True:
        for gpu in gpus:
            with (locks / f"{fingerprint(socket.gethostname(), gpu)}.card").open("w") as lock:
                if try_lock(lock):
                    os.environ[VISIBLE_DEVICES] = gpu
                    yield
                    return
        time.sleep(1)
