"""Define `citelens export`, which writes a fine-tuned encoder or the papers' vectors for other tools."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from citelens.cli.errors import exit_on_error
from citelens.cli.options import DEFAULT_RESULTS, CorpusName, Facet, Results

app = typer.Typer(
    help="Write a fine-tuned encoder or the papers' vectors for other tools.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def encoder(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    method: Annotated[
        str | None, typer.Option(help="Needed only when several encoders are saved.", metavar="NAME")
    ] = None,
    results: Results = DEFAULT_RESULTS,
    corpus: CorpusName = None,
) -> None:
    """Write a fine-tuned encoder as a Hugging Face folder."""
    from citelens.query.lens import Lens

    with exit_on_error():
        written = Lens(results, corpus).export_encoder(folder, method=method)
    print(f"The encoder is in {written}", file=sys.stderr)


@app.command()
def vectors(
    file: Annotated[Path, typer.Argument(help="A new file: .parquet, or .kv for gensim's KeyedVectors.")],
    facet: Facet = None,
    results: Results = DEFAULT_RESULTS,
    corpus: CorpusName = None,
) -> None:
    """Write the papers' vectors, in all three facets or in one."""
    from citelens.query.lens import Lens

    with exit_on_error():
        written = Lens(results, corpus).export_vectors(file, facet=facet)
    print(f"The vectors are in {written}", file=sys.stderr)
