"""The `citelens` command. Each subcommand imports what it needs when it runs."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from citelens.config.parsing import PdfLibrary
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
        str | None,
        typer.Option(
            help="laptop (a folder's default) or full; cl, bio, acl or paper to crawl the published corpora."
        ),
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


@app.command()
def parse(
    files: Annotated[
        list[Path], typer.Argument(help="PDF, HTML, XML, MECA or text files, or folders of them.")
    ],
    pdf_library: Annotated[PdfLibrary, typer.Option(help="What reads the lines of a PDF.")] = "pdfium",
    cores: Annotated[int | None, typer.Option(min=1, help="[default: all]")] = None,
) -> None:
    """Print paper records, one JSON line each. Files that give none are named on stderr."""
    from citelens.parsing.printing import print_records

    raise typer.Exit(0 if print_records(files, pdf_library, cores) else 1)
