"""Define `citelens explore`, which serves a local web page for asking questions of a run's results."""

from pathlib import Path
from typing import Annotated

import typer

from citelens.cli.errors import exit_on_error
from citelens.cli.options import DEFAULT_RESULTS, CorpusName, Results


def explore(
    results: Results = DEFAULT_RESULTS,
    corpus: CorpusName = None,
    library: Annotated[
        list[Path] | None,
        typer.Option(
            "--for", help="Your library: an export, a paper or a folder. May be repeated.", metavar="LIBRARY"
        ),
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="[default: 8642, or any free one]")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Do all this in a browser. The page is served to this computer only."""
    from citelens.explorer.server import serve

    with exit_on_error():
        serve(results, corpus, port, browser, library or [])
