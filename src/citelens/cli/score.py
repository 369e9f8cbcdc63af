"""Define `citelens score`, which prints the answer of `Lens.score`."""

from typing import TYPE_CHECKING, Annotated

import typer

from citelens.cli.options import (
    DEFAULT_RESULTS,
    CorpusName,
    Format,
    Json,
    Results,
)
from citelens.cli.questions import print_answer

if TYPE_CHECKING:
    from pandas import DataFrame

    from citelens.query.lens import Lens


def score(
    papers: Annotated[list[str], typer.Argument(help="Files, folders, or papers' ids or titles.")],
    month: Annotated[
        str | None, typer.Option(help="Score as if they appeared in this month, YYYY-MM.")
    ] = None,
    as_of: Annotated[
        str | None,
        typer.Option(
            help="Update corpus papers' forecasts with their citations up to this year, month or day. "
            "[default: the newest]",
            metavar="DATE",
        ),
    ] = None,
    top: Annotated[
        int | None, typer.Option(min=1, help="Only the best, in order. [default: all, as given]")
    ] = None,
    results: Results = DEFAULT_RESULTS,
    corpus: CorpusName = None,
    output_format: Format = "table",
    json: Json = False,
) -> None:
    """Forecast the first-year citations of papers, a draft too, with the reasons."""

    def ask(lens: "Lens") -> "DataFrame":
        table = lens.score(*papers, month=month, as_of=as_of)
        if not top:
            return table
        scores = table.updated_score.fillna(table.score) if as_of else table.score
        return table.loc[scores.nlargest(top).index]

    print_answer(results, corpus, "json" if json else output_format, ask)
