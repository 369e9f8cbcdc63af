"""Define `citelens index`, which makes folders, papers and library exports ready for questions."""

from pathlib import Path
from typing import Annotated

import typer

from citelens.cli.errors import exit_on_error
from citelens.cli.options import DEFAULT_RESULTS
from citelens.io.escapes import printable


def index(
    context: typer.Context,
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="SOURCE...",
            help="Folders, papers, exports (BibTeX, RIS, CSV, Web of Science, ...) or Zotero's data folder.",
        ),
    ],
    out: Annotated[Path, typer.Option(help="Where results go.")] = DEFAULT_RESULTS,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the sources that were indexed there before.")
    ] = False,
    corpus: Annotated[
        str | None, typer.Option(help="A name, to keep these sources apart from others in the same results.")
    ] = None,
) -> None:
    """Make papers ready for questions, adding to those indexed before.

    No study runs. What follows -- goes to Snakemake, as in: -- --configfile FILE.
    """
    from citelens.workflow.indexing import index_sources

    with exit_on_error():
        print_indented(index_sources(sources, out, corpus, replace, context.obj))


def print_indented(lines: list[str]) -> None:
    """Print the lines without control characters, but with the spaces that align them."""
    for line in lines:
        print(" ".join(map(printable, line.split(" "))))
