"""Define `citelens suggest`, which prints the answer of `Lens.suggest`."""

from typing import TYPE_CHECKING, Annotated

import typer

from citelens.cli.options import DEFAULT_RESULTS, CorpusName, Format, Json, Results
from citelens.cli.questions import print_answer
from citelens.io.escapes import printable

if TYPE_CHECKING:
    from pandas import DataFrame

    from citelens.query.lens import Lens


def suggest(
    paper: Annotated[
        str | None,
        typer.Argument(
            help="A draft (PDF, .tex or .docx), or a paper to cite others beside, by id or title."
        ),
    ] = None,
    context: Annotated[str | None, typer.Option(help="The sentence that you are writing.")] = None,
    top: Annotated[int | None, typer.Option(help="The most works to list: 10, or 20 for a draft.")] = None,
    results: Results = DEFAULT_RESULTS,
    corpus: CorpusName = None,
    output_format: Format = "table",
    json: Json = False,
) -> None:
    """Say what a draft fails to cite, or what to cite in a sentence or beside a paper."""
    chosen_format = "json" if json else output_format

    def ask(lens: "Lens") -> "DataFrame":
        table = lens.suggest(paper, context=context, top=top)
        has_heading = chosen_format in ("table", "markdown")
        if not has_heading and (table.empty or table.attrs.get("cautions")):
            typer.echo(printable(table.attrs["about"]), err=True)
        return table

    print_answer(results, corpus, chosen_format, ask)
