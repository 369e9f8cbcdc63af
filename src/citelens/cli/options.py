"""Declare the arguments and options that several subcommands share, as annotated types for Typer."""

from pathlib import Path
from typing import Annotated, Literal

import typer

DEFAULT_RESULTS = Path("results")

Results = Annotated[Path, typer.Option(help="The results of a run.")]
CorpusName = Annotated[str | None, typer.Option("--corpus", help="Needed only when the run has several.")]
Top = Annotated[int, typer.Option(help="How many papers.")]
Since = Annotated[str | None, typer.Option(help="From this year, month or day on.", metavar="DATE")]
Until = Annotated[str | None, typer.Option(help="Up to this year, month or day.", metavar="DATE")]
Json = Annotated[bool, typer.Option("--json", help="The same as --format json.")]
Format = Annotated[Literal["table", "markdown", "csv", "json", "bibtex", "ris"], typer.Option("--format")]
DigestFormat = Annotated[
    Literal["table", "markdown", "csv", "json", "bibtex", "ris", "atom"], typer.Option("--format")
]
Paper = Annotated[str, typer.Argument(help="An id, a URL, a DOI, a rough title or a file.")]
Facet = Annotated[str | None, typer.Option(help="objective, method or result.", metavar="FACET")]
