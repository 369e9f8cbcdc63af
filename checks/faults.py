"""Check that the demo survives kills, a full disk and a damaged cache, and still gives a clean run's results.

python checks/faults.py FOLDER [--kills 20] [--seed 0]

FOLDER/clean holds the undisturbed run, and is made unless it is there. A second run, in FOLDER/hard, is
killed at random moments and restarted each time.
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
COMPARED_FILES = [
    "report/*.csv",
    "*/corpus/*",
    "*/forecast/*.parquet",
    "*/eccp/*.parquet",
    "*/index/**/*.npy",
]


class Run:
    """A `citelens run` of the demo, in the background and in a new process group."""

    def __init__(self, out: Path, before: Callable[[], None] | None = None) -> None:
        """Start the run with its results in `out`. `before` is called in the new process first."""
        self.out = out
        self.log = out.with_name(f"{out.name}-{time.time_ns()}.log")
        with self.log.open("w") as log:
            command = [PROGRAM, "run", "--out", out]
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, start_new_session=True, preexec_fn=before
            )

    def wait_for_finished_jobs(self, n_jobs: float) -> bool:
        """Wait until this many jobs have finished. Return False if the run ends first."""
        while count_finished_jobs(self.out) < n_jobs and self.process.poll() is None:
            time.sleep(0.05)
        return self.process.poll() is None

    def wait_for_running_jobs(self) -> list[psutil.Process]:
        """Wait until at least one job is running, and return the jobs' processes."""
        while self.process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                children = psutil.Process(self.process.pid).children(recursive=True)
                jobs = [child for child in children if ".snakemake/scripts" in "".join(child.cmdline()[-1:])]
                if jobs:
                    return jobs
            time.sleep(0.05)
        sys.exit(f"The run ended early; see {self.log}.")

    def kill(self) -> None:
        """Kill the run and all its jobs at once, with no chance to clean up."""
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def expect_end(self, success: bool, message: str = "") -> None:
        """Wait for the run, and exit unless it ends as expected, with the message and no traceback."""
        status = self.process.wait()
        output = self.log.read_text()
        if (status == 0) != success or message not in output or "Traceback" in output:
            outcome = "passed" if success else "failed"
            sys.exit(f"The run should have {outcome}, saying '{message}'; see {self.log}.")


def count_finished_jobs(out: Path) -> int:
    """Return the number of finished jobs, each of which leaves a benchmark file."""
    return sum(name.endswith(".tsv") for _, _, files in os.walk(out / "benchmarks") for name in files)


def truncate_files(files: list[Path]) -> None:
    """Cut each file to half its length."""
    for file in files:  # Each is written anew, since it may be a link to a result.
        content = file.read_bytes()
        file.unlink()
        file.write_bytes(content[: len(content) // 2])


def check_full_disk_and_second_run(out: Path) -> None:
    """Check the messages for a full disk and for a busy folder, then kill Snakemake but not its jobs."""
    print("A full disk, as a limit on the size of files", flush=True)
    limited = Run(out, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)))
    limited.expect_end(success=False, message="Free ")

    print("A second run in the folder, then a kill of Snakemake alone", flush=True)
    first = Run(out)
    first.wait_for_running_jobs()
    Run(out).expect_end(success=False, message="Another run is writing")
    first.wait_for_running_jobs()
    for child in psutil.Process(first.process.pid).children():
        child.kill()
    first.process.wait()


def main() -> None:
    """Disturb one run in every way, let it finish, and compare its files with the clean run's."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    clean = arguments.folder / "clean"
    disturbed = arguments.folder / "hard"
    rng = random.Random(arguments.seed)
    shutil.rmtree(disturbed, ignore_errors=True)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    if not clean.exists():
        Run(clean).expect_end(success=True)
    check_full_disk_and_second_run(disturbed)

    done = count_finished_jobs(disturbed)
    total = count_finished_jobs(clean)
    kill_points = sorted(rng.uniform(done, total - 4) for _ in range(arguments.kills))
    for number, jobs_before_kill in enumerate(kill_points, 1):
        run = Run(disturbed)
        if not run.wait_for_finished_jobs(jobs_before_kill):
            sys.exit(f"The run ended before kill {number}; see {run.log}.")
        time.sleep(rng.uniform(0, 4))
        if number % 5 == 0:  # Kill one job first, as the kernel does when memory runs out.
            run.wait_for_running_jobs()[0].kill()
            time.sleep(1)
        run.kill()
        print(f"Kill {number}, after {count_finished_jobs(disturbed)} of {total} jobs", flush=True)
        if number % 7 == 0:
            truncate_files(list(disturbed.glob("*/kept/cache/*/*")))
    Run(disturbed).expect_end(success=True)

    tables = [file.relative_to(clean) for pattern in COMPARED_FILES for file in clean.glob(pattern)]
    differing = [
        str(name) for name in tables if (clean / name).read_bytes() != (disturbed / name).read_bytes()
    ]
    if differing:
        sys.exit(f"These differ from a clean run's: {', '.join(differing)}")
    print(f"All {len(tables)} files are those of a clean run, byte for byte.")


main()
