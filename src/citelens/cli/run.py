"""Define `citelens run`, which starts the Snakemake workflow on a folder of papers, a preset or the demo."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from citelens.cli.errors import exit_on_error


class PassThroughCommand(TyperCommand):
    """This command leaves what follows `--` unparsed, so that its first word is not taken for the folder."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Parse the arguments before `--`, and put those after it in `ctx.obj`."""
        separator = args.index("--") if "--" in args else len(args)
        ctx.obj = args[separator + 1 :]
        return super().parse_args(ctx, args[:separator])


def run(
    context: typer.Context,
    folder: Annotated[
        Path | None, typer.Argument(help="A folder of papers. Without one, the demo runs.")
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option(
            help="laptop (a folder's default) or full; cl, bio, acl or paper to crawl the published corpora."
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Where results go. [default: results]")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Show all of Snakemake's output.")] = False,
) -> None:
    """Run the workflow. What follows -- goes to Snakemake: a stage, --dry-run, --configfile FILE."""
    from citelens.workflow.launch import launch

    with exit_on_error():
        raise typer.Exit(launch(folder, preset, out, context.obj, verbose))
