"""Define `citelens digest`, which prints the answer of `Lens.digest`."""

from typing import TYPE_CHECKING, Annotated

import typer

from citelens.cli.options import (
    DEFAULT_RESULTS,
    CorpusName,
    DigestFormat,
    Json,
    Results,
    Top,
)
from citelens.cli.questions import print_answer

if TYPE_CHECKING:
    from pandas import DataFrame

    from citelens.query.lens import Lens


def digest(
    month: Annotated[str | None, typer.Argument(help="YYYY-MM. Without one, the newest.")] = None,
    topic: Annotated[str | None, typer.Option(help="Only papers about these words.")] = None,
    near: Annotated[str | None, typer.Option(help="Only papers near this one.", metavar="PAPER")] = None,
    top: Top = 20,
    results: Results = DEFAULT_RESULTS,
    corpus: CorpusName = None,
    output_format: DigestFormat = "table",
    json: Json = False,
) -> None:
    """List a month's papers, the most promising first."""

    def ask(lens: "Lens") -> "DataFrame":
        return lens.digest(month, topic=topic, near=near, top=top)

    print_answer(results, corpus, "json" if json else output_format, ask)
