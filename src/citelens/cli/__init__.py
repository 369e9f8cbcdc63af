"""Assemble the `citelens` command from the subcommands in this package.

Each subcommand imports what it needs only when it runs, so that `--help` and quick questions start fast.
"""

from typing import Any

import typer
from typer.core import TyperGroup

from citelens.cli import digest, doctor, explore, export, index, parse, run, score, search, similar, suggest
from citelens.workflow.interrupts import interruptible


class _InterruptibleGroup(TyperGroup):
    """This group lets Ctrl-C or `kill` end any subcommand in good order."""

    def invoke(self, ctx: Any) -> Any:
        with interruptible():
            return super().invoke(ctx)


app = typer.Typer(cls=_InterruptibleGroup, no_args_is_help=True, add_completion=False, rich_markup_mode=None)


@app.callback()
def main() -> None:
    """Forecast citations and find similar papers, from their full text."""


app.command(cls=run.PassThroughCommand)(index.index)
app.command(cls=run.PassThroughCommand)(run.run)
app.command()(parse.parse)
app.command()(search.search)
app.command()(score.score)
app.command()(digest.digest)
app.command()(similar.similar)
app.command()(suggest.suggest)
app.command()(explore.explore)
app.command()(doctor.doctor)
app.add_typer(export.app, name="export")
