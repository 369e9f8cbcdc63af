"""What every workflow script does around its one library call."""

import gc
import logging
import os
import resource
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from citelens.io.costs import ledger
from citelens.io.progress import log, show_on_terminal
from citelens.workflow.advice import explain
from citelens.workflow.gpus import reserve_gpu
from citelens.workflow.interrupts import INTERRUPTED
from citelens.workflow.lock import FOLDER, writing


@contextmanager
def job(snakemake: Any) -> Iterator[tuple[SimpleNamespace, SimpleNamespace, Any]]:
    """Yield the rule's inputs and outputs as paths, and its params.

    Progress goes to the terminal and to the rule's log. Tracebacks go to the log alone. Scripts import their
    libraries inside this block, where the card is chosen and the collector does not walk each new module.
    """
    gc.set_threshold(2000, 20, 1000)
    ledger.clear()
    show_on_terminal(f"[{' '.join([snakemake.rule, *snakemake.wildcards])}] ")
    logging.raiseExceptions = False  # a full disk is reported once, below
    os.environ["RAYON_NUM_THREADS"] = str(snakemake.threads)  # the tokenizers' pool
    results = Path(snakemake.config.get("results", "results"))
    card = reserve_gpu(results / FOLDER) if snakemake.resources.get("gpu") else nullcontext()
    try:
        file = logging.FileHandler(snakemake.log[0], encoding="utf-8")
        file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.addHandler(file)
        with writing(results, snakemake.output), card:
            yield _paths(snakemake.input), _paths(snakemake.output), snakemake.params
            _save_ledger(results, Path(snakemake.log[0]))
    except KeyboardInterrupt:
        log.error(INTERRUPTED)
        sys.exit(130)
    except Exception as error:
        log.debug("%s", traceback.format_exc())
        log.error("Error: %s", explain(error, snakemake.log[0]))
        sys.exit(1)
    used = [*map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))]
    seconds, peak = sum(own.ru_utime + own.ru_stime for own in used), sum(own.ru_maxrss for own in used)
    log.debug("used %.1f CPU-seconds and at most %d MB", seconds, peak >> 10)
    gc.freeze()


def _save_ledger(results: Path, log_file: Path) -> None:
    """Save it beside the job's benchmark file, which is named as its log is."""
    if log_file.is_relative_to(results / "logs"):
        ledger.save(results / "benchmarks" / log_file.relative_to(results / "logs").with_suffix(".json"))


def _paths(files: Any) -> SimpleNamespace:
    named = {name: Path(f) if isinstance(f, str) else [*map(Path, f)] for name, f in files.items()}
    return SimpleNamespace(**named)
