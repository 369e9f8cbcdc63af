"""Define `citelens search`, which prints the answer of `Lens.find`."""

from typing import TYPE_CHECKING, Annotated

import typer

from citelens.cli.options import DEFAULT_RESULTS, CorpusName, Format, Json, Results, Since, Top, Until
from citelens.cli.questions import print_answer

if TYPE_CHECKING:
    from pandas import DataFrame

    from citelens.query.lens import Lens

Query = Annotated[
    list[str] | None,
    typer.Argument(help="A topic, a sentence, a short name, authors, a title or an id.", metavar="QUERY"),
]
Author = Annotated[str | None, typer.Option(help="Only this author's papers.", metavar="NAME")]


def search(
    query: Query = None,
    author: Author = None,
    since: Since = None,
    until: Until = None,
    top: Top = 10,
    results: Results = DEFAULT_RESULTS,
    corpus: CorpusName = None,
    output_format: Format = "table",
    json: Json = False,
) -> None:
    """Find papers by words, meaning, names, authors and dates."""

    def ask(lens: "Lens") -> "DataFrame":
        return lens.find(" ".join(query or []), top, author=author, since=since, until=until)

    print_answer(results, corpus, "json" if json else output_format, ask)
