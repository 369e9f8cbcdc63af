"""Define `citelens update`, which indexes what is new in the results' fields, folders and libraries."""

import sys
from typing import Annotated

import typer

from citelens.cli.errors import exit_on_error, print_error
from citelens.cli.options import DEFAULT_RESULTS, Results
from citelens.io.escapes import printable


def update(
    context: typer.Context,
    results: Results = DEFAULT_RESULTS,
    corpus: Annotated[str | None, typer.Option(help="Update only this one.")] = None,
    report: Annotated[
        bool, typer.Option("--report", help="Write the report, with the track record.")
    ] = False,
    quiet: Annotated[
        bool | None,
        typer.Option("--quiet/--verbose", help="Print only problems. [default: quiet, unless on a terminal]"),
    ] = None,
) -> None:
    """Index what is new in the fields, folders and libraries, and refresh citation counts.

    What follows -- goes to Snakemake, as in: -- --configfile FILE.
    """
    from citelens.workflow.updating import update_results

    if quiet is None:
        quiet = not sys.stderr.isatty()
    with exit_on_error():
        outcome = update_results(results, corpus, report, quiet, context.obj)
    for summary in [] if quiet else outcome.summaries:
        print(printable(summary))
    for warning in outcome.warnings:
        print(printable(f"Warning: {warning}"), file=sys.stderr)
    for error in outcome.errors:
        print_error(error)
    if outcome.errors:
        raise typer.Exit(1)
