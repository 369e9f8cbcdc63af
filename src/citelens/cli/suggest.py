"""Define `citelens suggest`, which prints the answer of `Lens.suggest`."""

from typing import TYPE_CHECKING, Annotated

import typer

from citelens.cli.options import (
    DEFAULT_RESULTS,
    CorpusName,
    Format,
    Json,
    Paper,
    Results,
)
from citelens.cli.questions import print_answer

if TYPE_CHECKING:
    from pandas import DataFrame

    from citelens.query.lens import Lens


def suggest(
    paper: Paper,
    context: Annotated[str | None, typer.Option(help="The sentence that you are writing.")] = None,
    top: Annotated[
        int | None, typer.Option(help="How many papers. [default: 10, or 3 for each sentence]")
    ] = None,
    results: Results = DEFAULT_RESULTS,
    corpus: CorpusName = None,
    output_format: Format = "table",
    json: Json = False,
) -> None:
    """Say what to cite beside a paper, or what a draft's sentences lack."""

    def ask(lens: "Lens") -> "DataFrame":
        return lens.suggest(paper, context=context, top=top)

    print_answer(results, corpus, "json" if json else output_format, ask)
