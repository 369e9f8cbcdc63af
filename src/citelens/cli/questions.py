"""Define the subcommands that ask one question of a run's results: score, digest, similar and suggest.

Each calls the method of the same name on `Lens`, the Python API, and prints the DataFrame that it returns.
"""

import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from citelens.cli.errors import exit_on_error, print_error
from citelens.cli.options import (
    DEFAULT_RESULTS,
    CorpusName,
    DigestFormat,
    Facet,
    Format,
    Json,
    Paper,
    Results,
    Top,
)

if TYPE_CHECKING:
    from pandas import DataFrame

    from citelens.query.lens import Lens


def score(
    papers: Annotated[list[str], typer.Argument(help="Files, folders or arXiv ids.")],
    month: Annotated[
        str | None, typer.Option(help="Score as if they appeared in this month, YYYY-MM.")
    ] = None,
    top: Annotated[
        int | None, typer.Option(min=1, help="Only the best, in order. [default: all, as given]")
    ] = None,
    results: Results = DEFAULT_RESULTS,
    corpus: CorpusName = None,
    output_format: Format = "table",
    json: Json = False,
) -> None:
    """Forecast the first-year citations of papers, a draft too, with the reasons."""

    def ask(lens: "Lens") -> "DataFrame":
        table = lens.score(*papers, month=month)
        return table.nlargest(top, "score") if top else table

    _print_answer(results, corpus, "json" if json else output_format, ask)


def digest(
    month: Annotated[str | None, typer.Argument(help="YYYY-MM. Without one, the newest.")] = None,
    topic: Annotated[str | None, typer.Option(help="Only papers about these words.")] = None,
    near: Annotated[str | None, typer.Option(help="Only papers near this one.", metavar="PAPER")] = None,
    top: Top = 20,
    results: Results = DEFAULT_RESULTS,
    corpus: CorpusName = None,
    output_format: DigestFormat = "table",
    json: Json = False,
) -> None:
    """List a month's papers, the most promising first."""

    def ask(lens: "Lens") -> "DataFrame":
        return lens.digest(month, topic=topic, near=near, top=top)

    _print_answer(results, corpus, "json" if json else output_format, ask)


def similar(
    paper: Paper,
    same: Facet = None,
    different: Facet = None,
    text_only: Annotated[
        bool, typer.Option("--text-only", help="Overall too, leave the citations out.")
    ] = False,
    top: Top = 10,
    results: Results = DEFAULT_RESULTS,
    corpus: CorpusName = None,
    output_format: Format = "table",
    json: Json = False,
) -> None:
    """Find papers alike overall, or in objective, method or result."""

    def ask(lens: "Lens") -> "DataFrame":
        return lens.similar(paper, same=same, different=different, text_only=text_only, top=top)

    _print_answer(results, corpus, "json" if json else output_format, ask)


def suggest(
    paper: Paper,
    context: Annotated[str | None, typer.Option(help="The sentence that you are writing.")] = None,
    top: Annotated[
        int | None, typer.Option(help="How many papers. [default: 10, or 3 for each sentence]")
    ] = None,
    results: Results = DEFAULT_RESULTS,
    corpus: CorpusName = None,
    output_format: Format = "table",
    json: Json = False,
) -> None:
    """Say what to cite beside a paper, or what a draft's sentences lack."""

    def ask(lens: "Lens") -> "DataFrame":
        return lens.suggest(paper, context=context, top=top)

    _print_answer(results, corpus, "json" if json else output_format, ask)


def _print_answer(
    results: Path, corpus: str | None, output_format: str, ask: Callable[["Lens"], "DataFrame"]
) -> None:
    """Open the results, print what `ask` returns, and exit. The status is 1 if any input failed."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Starting a thread pool takes longer than it saves.
    gc.disable()  # The collector would only walk the modules again and again as they load.
    from citelens.io.progress import show_on_terminal
    from citelens.query.lens import Lens

    show_on_terminal()
    with exit_on_error():
        table = ask(Lens(results, corpus))
        if output_format == "table":
            from citelens.cli.terminal import show

            show(table)
        else:
            from citelens.query.formats import FORMATTERS

            sys.stdout.buffer.write(FORMATTERS[output_format](table).encode())
    errors = table.attrs.get("faults", [])
    for error in errors:
        print_error(error)
    gc.freeze()  # The collector would otherwise walk the modules once more at the exit.
    raise typer.Exit(1 if errors else 0)
