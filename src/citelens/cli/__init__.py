"""The `citelens` command. Each subcommand imports what it needs when it runs."""

import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperCommand, TyperGroup

from citelens.config.parsing import PdfLibrary
from citelens.errors import CitelensError
from citelens.io.escapes import printable
from citelens.workflow.interrupts import interruptible

if TYPE_CHECKING:
    from pandas import DataFrame

    from citelens.query.lens import Lens


class _Interruptible(TyperGroup):
    """Lets Ctrl-C or `kill` end any subcommand in good order."""

    def invoke(self, ctx: Any) -> Any:
        with interruptible():
            return super().invoke(ctx)


app = typer.Typer(cls=_Interruptible, no_args_is_help=True, add_completion=False, rich_markup_mode=None)

Results = Annotated[Path, typer.Option(help="The results of a run.")]
CorpusName = Annotated[str | None, typer.Option("--corpus", help="Needed only when the run has several.")]
Top = Annotated[int, typer.Option(help="How many papers.")]
Json = Annotated[bool, typer.Option("--json", help="The same as --format json.")]
Format = Annotated[Literal["table", "markdown", "csv", "json", "bibtex"], typer.Option("--format")]
Paper = Annotated[str, typer.Argument(help="An id, a URL, a DOI, a rough title or a file.")]
Facet = Annotated[str | None, typer.Option(help="objective, method or result.", metavar="FACET")]
RESULTS = Path("results")


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # typer ends quietly
    except (CitelensError, OSError) as error:
        _complain(str(error))
        raise typer.Exit(1) from None


def _complain(message: str) -> None:
    print("Error: " + "\n  ".join(map(printable, message.split("\n"))), file=sys.stderr)


def _answer(results: Path, corpus: str | None, form: str, ask: Callable[["Lens"], "DataFrame"]) -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting a pool takes longer than it would save
    gc.disable()  # it would only walk the modules again and again as they load
    from citelens.io.progress import show_on_terminal
    from citelens.query.lens import Lens

    show_on_terminal()
    with _plain_errors():
        table = ask(Lens(results, corpus))
        if form == "table":
            from citelens.cli.terminal import show

            show(table)
        else:
            from citelens.query.formats import EXPORTS

            sys.stdout.buffer.write(EXPORTS[form](table).encode())
    for fault in table.attrs.get("faults", []):
        _complain(fault)
    gc.freeze()  # and once more at the exit
    raise typer.Exit(1 if table.attrs.get("faults") else 0)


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

    with _plain_errors():
        raise typer.Exit(launch(folder, preset, out, context.obj))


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


@app.command()
def score(
    papers: Annotated[list[str], typer.Argument(help="Files, folders or arXiv ids.")],
    month: Annotated[
        str | None, typer.Option(help="Score as if they appeared in this month, YYYY-MM.")
    ] = None,
    top: Annotated[
        int | None, typer.Option(min=1, help="Only the best, in order. [default: all, as given]")
    ] = None,
    results: Results = RESULTS,
    corpus: CorpusName = None,
    form: Format = "table",
    json: Json = False,
) -> None:
    """Forecast the first-year citations of papers, a draft too, with the reasons."""

    def ask(lens: "Lens") -> "DataFrame":
        table = lens.score(*papers, month=month)
        return table.nlargest(top, "score") if top else table

    _answer(results, corpus, "json" if json else form, ask)


@app.command()
def digest(
    month: Annotated[str | None, typer.Argument(help="YYYY-MM. Without one, the newest.")] = None,
    topic: Annotated[str | None, typer.Option(help="Only papers about these words.")] = None,
    near: Annotated[str | None, typer.Option(help="Only papers near this one.", metavar="PAPER")] = None,
    top: Top = 20,
    results: Results = RESULTS,
    corpus: CorpusName = None,
    form: Annotated[
        Literal["table", "markdown", "csv", "json", "bibtex", "atom"], typer.Option("--format")
    ] = "table",
    json: Json = False,
) -> None:
    """List a month's papers, the most promising first."""
    _answer(
        results,
        corpus,
        "json" if json else form,
        lambda lens: lens.digest(month, topic=topic, near=near, top=top),
    )


@app.command()
def similar(
    paper: Paper,
    same: Facet = None,
    different: Facet = None,
    text_only: Annotated[
        bool, typer.Option("--text-only", help="Overall too, leave the citations out.")
    ] = False,
    top: Top = 10,
    results: Results = RESULTS,
    corpus: CorpusName = None,
    form: Format = "table",
    json: Json = False,
) -> None:
    """Find papers alike overall, or in objective, method or result."""

    def ask(lens: "Lens") -> "DataFrame":
        return lens.similar(paper, same=same, different=different, text_only=text_only, top=top)

    _answer(results, corpus, "json" if json else form, ask)


@app.command()
def suggest(
    paper: Paper,
    context: Annotated[str | None, typer.Option(help="The sentence that you are writing.")] = None,
    top: Annotated[
        int | None, typer.Option(help="How many papers. [default: 10, or 3 for each sentence]")
    ] = None,
    results: Results = RESULTS,
    corpus: CorpusName = None,
    form: Format = "table",
    json: Json = False,
) -> None:
    """Say what to cite beside a paper, or what a draft's sentences lack."""
    _answer(
        results, corpus, "json" if json else form, lambda lens: lens.suggest(paper, context=context, top=top)
    )


@app.command()
def explore(
    results: Results = RESULTS,
    corpus: CorpusName = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="[default: 8642, or any free one]")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Do all this in a browser. The page is served to this computer only."""
    from citelens.explorer.server import serve

    with _plain_errors():
        serve(results, corpus, port, browser)
