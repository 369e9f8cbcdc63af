"""Define `citelens similar`, which prints the answer of `Lens.similar`."""

from typing import TYPE_CHECKING, Annotated

import typer

from citelens.cli.options import (
    DEFAULT_RESULTS,
    CorpusName,
    Facet,
    Format,
    Json,
    Paper,
    Results,
    Top,
)
from citelens.cli.questions import print_answer

if TYPE_CHECKING:
    from pandas import DataFrame

    from citelens.query.lens import Lens


def similar(
    paper: Paper,
    same: Facet = None,
    different: Facet = None,
    text_only: Annotated[
        bool, typer.Option("--text-only", help="Overall too, leave the citations out.")
    ] = False,
    top: Top = 10,
    results: Results = DEFAULT_RESULTS,
    corpus: CorpusName = None,
    output_format: Format = "table",
    json: Json = False,
) -> None:
    """Find papers alike overall, or in objective, method or result."""

    def ask(lens: "Lens") -> "DataFrame":
        return lens.similar(paper, same=same, different=different, text_only=text_only, top=top)

    print_answer(results, corpus, "json" if json else output_format, ask)
