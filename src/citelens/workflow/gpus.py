"""The machine's GPUs. Snakemake only counts them, so each job takes a card of its own here."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import cycle
from pathlib import Path

from citelens.io.fingerprints import fingerprint
from citelens.workflow.lock import try_lock

VISIBLE = "CUDA_VISIBLE_DEVICES"


def _ask(*command: str) -> str:
    done = shutil.which(command[0]) and subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stdout if done and done.returncode == 0 else ""


def visible_gpus() -> list[str]:
    if VISIBLE in os.environ:
        return [card for card in map(str.strip, os.environ[VISIBLE].split(",")) if card not in ("", "-1")]
    return _ask("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader").split()


@cache
def has_gpus(on_cluster: bool) -> bool:
    """A cluster's login node seldom has a card itself."""
    return bool(visible_gpus()) or (on_cluster and "gpu" in _ask("sinfo", "--noheader", "--format=%G"))


@contextmanager
def reserve_gpu(locks: Path) -> Iterator[None]:
    """Before torch loads. With one card in sight, as a scheduler leaves it, there is nothing to choose."""
    if len(found := visible_gpus()) < 2:
        yield
        return
    for card in cycle(found):
        with (locks / f"{fingerprint(socket.gethostname(), card)}.card").open("w") as lock:
            if try_lock(lock):
                os.environ[VISIBLE] = card
                yield
                return
        time.sleep(card == found[-1])
