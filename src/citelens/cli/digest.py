"""Define `citelens digest`, which prints the answer of `Lens.digest`."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from citelens.cli.options import (
    DEFAULT_RESULTS,
    CorpusName,
    DigestFormat,
    Json,
    Results,
    Since,
    Top,
    Until,
)
from citelens.cli.questions import print_answer

if TYPE_CHECKING:
    from pandas import DataFrame

    from citelens.query.lens import Lens


def digest(
    month: Annotated[str | None, typer.Argument(help="YYYY-MM. Without any period, the newest.")] = None,
    library: Annotated[
        list[Path] | None,
        typer.Option(
            "--for",
            help="Rank for the reader of this export, paper or folder. May be repeated.",
            metavar="LIBRARY",
        ),
    ] = None,
    since: Since = None,
    until: Until = None,
    new: Annotated[
        bool, typer.Option("--new", help="Leave out what earlier runs with --new showed.")
    ] = False,
    topic: Annotated[
        list[str] | None, typer.Option(help="Only papers about these words. May be repeated.")
    ] = None,
    near: Annotated[
        list[str] | None, typer.Option(help="Only papers near this one. May be repeated.", metavar="PAPER")
    ] = None,
    top: Top = 20,
    results: Results = DEFAULT_RESULTS,
    corpus: CorpusName = None,
    output_format: DigestFormat = "table",
    json: Json = False,
) -> None:
    """List a period's papers: the most promising, or those that matter to your library."""

    def ask(lens: "Lens") -> "DataFrame":
        if new and not sys.stderr.isatty():  # Cron mails whatever is printed, so progress is not.
            logging.getLogger("citelens").setLevel(logging.WARNING)
        return lens.digest(
            month, library=library or None, since=since, until=until, topic=topic, near=near, new=new, top=top
        )

    print_answer(results, corpus, "json" if json else output_format, ask)
