"""Set up a Snakemake job: its logging, its GPU, its error messages, and the guard on its outputs.

Every script in workflow/scripts makes its library call inside `with job(snakemake)`.
"""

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
from citelens.io.machine import peak_megabytes
from citelens.io.progress import log, show_on_terminal
from citelens.workflow.advice import explain
from citelens.workflow.gpus import reserve_gpu
from citelens.workflow.interrupts import INTERRUPTED
from citelens.workflow.lock import LOCK_FOLDER, guard_outputs


@contextmanager
def job(snakemake: Any) -> Iterator[tuple[SimpleNamespace, SimpleNamespace, Any]]:
    """Yield the rule's inputs and outputs as paths, and its params. On an error, explain it and exit.

    Progress goes to the terminal and to the rule's log. Tracebacks go to the log alone. Scripts import their
    libraries inside this block, since by then the GPU is chosen and the garbage collector runs less often.
    """
    gc.set_threshold(2000, 20, 1000)  # Rarer garbage collections make large imports faster.
    ledger.clear()
    show_on_terminal(f"[{' '.join([snakemake.rule, *snakemake.wildcards])}] ")
    log.addFilter(_label_warning)
    logging.raiseExceptions = False  # A full disk is reported once, below, and not for each log line.
    os.environ["RAYON_NUM_THREADS"] = str(snakemake.threads)  # This limits Hugging Face's tokenizers.
    results = Path(snakemake.config.get("results", "results"))
    gpu = reserve_gpu(results / LOCK_FOLDER) if snakemake.resources.get("gpu") else nullcontext()
    try:
        file = logging.FileHandler(snakemake.log[0], encoding="utf-8")
        file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.addHandler(file)
        with guard_outputs(results, snakemake.output), gpu:
            yield _named_paths(snakemake.input), _named_paths(snakemake.output), snakemake.params
            _save_ledger(results, Path(snakemake.log[0]))
    except KeyboardInterrupt:
        log.error(INTERRUPTED)
        sys.exit(130)
    except Exception as error:
        log.debug("%s", traceback.format_exc())
        log.error("Error: %s", explain(error, snakemake.log[0]))
        sys.exit(1)
    _log_usage()
    gc.freeze()  # The process exits sooner if the garbage collector skips all that is still alive.


def _label_warning(record: logging.LogRecord) -> bool:
    """Begin a warning with that word, by which readers and `citelens index` tell it from progress."""
    if record.levelno == logging.WARNING:
        record.msg = f"Warning: {record.msg}"
    return True


def _log_usage() -> None:
    """Log the CPU time and the peak memory of this process and its children, for benchmarks/scale.py."""
    usages = [resource.getrusage(resource.RUSAGE_SELF), resource.getrusage(resource.RUSAGE_CHILDREN)]
    seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    peak = peak_megabytes() + peak_megabytes(resource.RUSAGE_CHILDREN)
    log.debug("used %.1f CPU-seconds and at most %d MB", seconds, peak)


def _save_ledger(results: Path, log_file: Path) -> None:
    """Save the costs of the cache entries that the job reused, beside its benchmark file, for the report.

    A job's benchmark file has the same path within `benchmarks` as its log has within `logs`.
    """
    if log_file.is_relative_to(results / "logs"):
        ledger.save(results / "benchmarks" / log_file.relative_to(results / "logs").with_suffix(".json"))


def _named_paths(files: Any) -> SimpleNamespace:
    """Return a rule's named inputs or outputs as attributes, each a path or a list of paths."""
    paths: dict[str, Path | list[Path]] = {}
    for name, value in files.items():
        paths[name] = Path(value) if isinstance(value, str) else [Path(file) for file in value]
    return SimpleNamespace(**paths)
