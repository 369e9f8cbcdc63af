"""Time citelens beside the best alternative for each kind of work, in one run, on the same input.

python -m benchmarks.peers RESULTS/CORPUS [WORK ...] [--line-binary PATH]
python -m benchmarks.peers demo gpu --checkpoint FOLDER    # needs no results and no network
"""

import argparse
import os
from importlib import import_module
from pathlib import Path

WORKS = {
    "small": "encoders",
    "others": "encoders",
    "base": "encoders",
    "profile": "encoders",
    "gpu": "encoders",
    "line": "graph",
    "ranking": "graph",
    "ridge": "ridge",
    "words": "text",
    "classifiers": "text",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="a corpus's results, or `demo` for generated papers")
    parser.add_argument("works", nargs="*", help=f"of {', '.join(WORKS)}; by default all but profile and gpu")
    parser.add_argument("--line-binary", type=Path, help="the authors' LINE, built with -O3 -march=native")
    parser.add_argument("--checkpoint", help="in place of the encoder that a work names")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    given = parser.parse_args()
    if unknown := set(given.works) - WORKS.keys():
        parser.error(f"no work is called {unknown.pop()}")
    print("| Work | citelens | Peer | Ratio | Quality |\n|---|---:|---:|---:|---|")
    for work in given.works or [name for name in WORKS if name not in ("profile", "gpu")]:
        getattr(import_module(f"{__package__}.{WORKS[work]}"), work)(given)


main()
