"""Assemble the `citelens` command from the subcommands in this package.

Each subcommand imports what it needs only when it runs, so that `--help` and quick questions start fast.
"""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from citelens.cli import (
    digest,
    doctor,
    explore,
    export,
    follow,
    index,
    mcp,
    parse,
    run,
    score,
    search,
    similar,
    suggest,
    update,
)
from citelens.cli.errors import error_as_json
from citelens.workflow.interrupts import interruptible


class _CommandGroup(TyperGroup):
    """This group lets Ctrl-C or `kill` end any subcommand in good order, and gives usage errors as JSON."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        ctx.meta["as_json"] = "--json" in args
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with interruptible():
            try:
                return super().invoke(ctx)
            except typer.TyperException as error:
                if not ctx.meta.get("as_json"):
                    raise
                print(error_as_json(error.format_message()))
                raise typer.Exit(error.exit_code) from None


app = typer.Typer(cls=_CommandGroup, no_args_is_help=True, rich_markup_mode=None)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"citelens {version('citelens')}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Forecast citations and find similar papers, from their full text."""


app.command(cls=run.PassThroughCommand)(index.index)
app.command(cls=run.PassThroughCommand)(follow.follow)
app.command(cls=run.PassThroughCommand)(update.update)
app.command(cls=run.PassThroughCommand)(run.run)
app.command()(parse.parse)
app.command()(search.search)
app.command()(score.score)
app.command()(digest.digest)
app.command()(similar.similar)
app.command()(suggest.suggest)
app.command()(explore.explore)
app.command()(mcp.mcp)
app.command()(doctor.doctor)
app.add_typer(export.app, name="export")
