"""What every workflow script does around its one library call."""

import logging
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from citelens.config.crawl import Crawl
from citelens.config.root import validate
from citelens.errors import CitelensError
from citelens.progress import log, show_on_terminal


@contextmanager
def job(snakemake: Any) -> Iterator[tuple[SimpleNamespace, SimpleNamespace, Any]]:
    """Yield the rule's inputs and outputs as paths, and its params.

    Progress goes to the terminal and to the rule's log. Tracebacks go to the log alone.
    """
    show_on_terminal(f"[{' '.join([snakemake.rule, *snakemake.wildcards])}] ")
    file = logging.FileHandler(snakemake.log[0], encoding="utf-8")
    file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(file)
    os.environ["RAYON_NUM_THREADS"] = str(snakemake.threads)  # the tokenizers' pool
    try:
        yield _paths(snakemake.input), _paths(snakemake.output), snakemake.params
    except (CitelensError, OSError) as error:
        log.error("Error: %s", error)
        sys.exit(1)
    except Exception as error:
        log.debug("%s", traceback.format_exc())
        log.error("Error: %r. This is a fault in citelens; report it with %s.", error, file.baseFilename)
        sys.exit(1)


def crawl_settings(snakemake: Any) -> tuple[Crawl, Path]:
    """The `crawl` settings, and the cache's folder."""
    config = validate(snakemake.config)
    return config.crawl, config.crawl.cache or config.results / "downloads"


def _paths(files: Any) -> SimpleNamespace:
    named = {name: Path(f) if isinstance(f, str) else [*map(Path, f)] for name, f in files.items()}
    return SimpleNamespace(**named)
