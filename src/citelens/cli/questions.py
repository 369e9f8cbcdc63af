"""Open a run's results, ask `Lens` one question, and print the answer. The question commands share this."""

import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from citelens.cli.errors import exit_on_error, print_error

if TYPE_CHECKING:
    from pandas import DataFrame

    from citelens.query.lens import Lens


def print_answer(
    results: Path, corpus: str | None, output_format: str, ask: Callable[["Lens"], "DataFrame"]
) -> None:
    """Open the results, print what `ask` returns, and exit. The status is 1 if any input failed."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Starting a thread pool takes longer than it saves.
    gc.disable()  # The collector would only walk the modules again and again as they load.
    from citelens.io.progress import show_on_terminal
    from citelens.query.lens import Lens

    show_on_terminal()
    as_json = output_format == "json"
    with exit_on_error(as_json):
        lens = Lens(results, corpus)
        table = ask(lens)
        is_of_new_papers = "shown" in table.attrs
        # Cron mails any output. A program that reads one of the other formats needs a valid file each time.
        if not (is_of_new_papers and table.empty and output_format in ("table", "markdown")):
            _print(lens, table, output_format)
        if is_of_new_papers:  # If printing failed, the same papers are still new the next time.
            lens.mark_shown(table)
    errors = table.attrs.get("faults", [])
    for error in errors:
        print_error(error, as_json)
    gc.freeze()  # The collector would otherwise walk the modules once more at the exit.
    raise typer.Exit(1 if errors else 0)


def _print(lens: "Lens", table: "DataFrame", output_format: str) -> None:
    """Write an answer to standard output, and raise if that fails."""
    if output_format == "table":
        from citelens.cli.terminal import show

        show(table)
    else:
        from citelens.query.formats import FORMATTERS, REFERENCE_FORMATS
        from citelens.query.publication import with_publication

        if output_format in REFERENCE_FORMATS:
            table = with_publication(lens.results_store, table)
        sys.stdout.buffer.write(FORMATTERS[output_format](table).encode())
    sys.stdout.flush()
