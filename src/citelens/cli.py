"""The `citelens` command. Each subcommand imports what it needs when it runs."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from citelens.errors import CitelensError

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None)


class _PassingOn(TyperCommand):
    """Keeps what follows `--` apart, so that its first word is not taken for the optional argument."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        ctx.obj = args[cut + 1 :]
        return super().parse_args(ctx, args[:cut])


@app.callback()
def main() -> None:
    """Forecast citations and find similar papers, from their full text."""


@app.command(cls=_PassingOn)
def run(
    context: typer.Context,
    folder: Annotated[
        Path | None, typer.Argument(help="A folder of papers. Without one, the demo runs.")
    ] = None,
    preset: Annotated[
        str | None, typer.Option(help="laptop (the default for a folder) or full (the published settings).")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Where results go. [default: results]")] = None,
) -> None:
    """Run the workflow. What follows -- goes to Snakemake: a stage, --dry-run, --configfile FILE."""
    from citelens.workflow.launch import launch

    try:
        raise typer.Exit(launch(folder, preset, out, context.obj))
    except (CitelensError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        raise typer.Exit(1) from None
