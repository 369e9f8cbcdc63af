"""Run the demo through kills and other faults, and compare its tables with those of a clean run.

python checks/faults.py FOLDER [--kills 20] [--seed 0]

FOLDER/clean is made unless it is there. The kills fall at random over one run, which each restarts.
"""

import argparse
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

PROGRAM = Path(sys.executable).with_name("citelens")
TABLES = ["report/*.csv", "*/corpus/*", "*/forecast/*.parquet", "*/eccp/*.parquet", "*/index/**/*.npy"]


class Run:
    def __init__(self, out: Path, before: Callable[[], None] | None = None) -> None:
        self.out, self.log = out, out.with_name(f"{out.name}-{time.time_ns()}.log")
        with self.log.open("w") as log:
            command = [PROGRAM, "run", "--out", out]
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, start_new_session=True, preexec_fn=before
            )

    def reach(self, jobs: float) -> bool:
        """Wait until so many jobs are finished. False, if the run ends first."""
        while finished(self.out) < jobs and self.process.poll() is None:
            time.sleep(0.05)
        return self.process.poll() is None

    def jobs(self) -> list[psutil.Process]:
        """Once there is one."""
        while self.process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                children = psutil.Process(self.process.pid).children(recursive=True)
                if found := [own for own in children if ".snakemake/scripts" in "".join(own.cmdline()[-1:])]:
                    return found
            time.sleep(0.05)
        sys.exit(f"The run ended early; see {self.log}.")

    def kill(self) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def ends(self, well: bool, saying: str = "") -> None:
        status, said = self.process.wait(), self.log.read_text()
        if (status == 0) != well or saying not in said or "Traceback" in said:
            sys.exit(
                f"The run should have {'passed' if well else 'failed'}, saying '{saying}'; see {self.log}."
            )


def finished(out: Path) -> int:
    return sum(name.endswith(".tsv") for _, _, files in os.walk(out / "benchmarks") for name in files)


def cut_short(files: list[Path]) -> None:
    for file in files:  # anew, since it may be a link to a result
        content = file.read_bytes()
        file.unlink()
        file.write_bytes(content[: len(content) // 2])


def other_faults(out: Path) -> None:
    print("A full disk, as a limit on the size of files", flush=True)
    Run(out, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))).ends(False, "Free ")

    print("A second run in the folder, then a kill of Snakemake alone", flush=True)
    first = Run(out)
    first.jobs()
    Run(out).ends(False, "Another run is writing")
    first.jobs()
    for own in psutil.Process(first.process.pid).children():
        own.kill()
    first.process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    clean, hard, chance = given.folder / "clean", given.folder / "hard", random.Random(given.seed)
    shutil.rmtree(hard, ignore_errors=True)
    given.folder.mkdir(parents=True, exist_ok=True)
    if not clean.exists():
        Run(clean).ends(True)
    other_faults(hard)

    done, total = finished(hard), finished(clean)
    for number, moment in enumerate(sorted(chance.uniform(done, total - 4) for _ in range(given.kills)), 1):
        run = Run(hard)
        if not run.reach(moment):
            sys.exit(f"The run ended before kill {number}; see {run.log}.")
        time.sleep(chance.uniform(0, 4))
        if number % 5 == 0:  # as the kernel does when memory runs out
            run.jobs()[0].kill()
            time.sleep(1)
        run.kill()
        print(f"Kill {number}, after {finished(hard)} of {total} jobs", flush=True)
        if number % 7 == 0:
            cut_short(list(hard.glob("*/kept/cache/*/*")))
    Run(hard).ends(True)

    tables = [file.relative_to(clean) for pattern in TABLES for file in clean.glob(pattern)]
    if differing := [str(own) for own in tables if (clean / own).read_bytes() != (hard / own).read_bytes()]:
        sys.exit(f"These differ from a clean run's: {', '.join(differing)}")
    print(f"All {len(tables)} files are those of a clean run, byte for byte.")


main()
