"""Define `citelens follow`, which makes a field's recent papers ready for questions."""

from pathlib import Path
from typing import Annotated

import typer

from citelens.cli.errors import exit_on_error
from citelens.cli.index import print_indented
from citelens.cli.options import DEFAULT_RESULTS


def follow(
    context: typer.Context,
    field: Annotated[
        list[str],
        typer.Argument(
            metavar="FIELD",
            help="arxiv:cs.CL,cs.IR, biorxiv:neuroscience, openalex:WORDS, or a topic's id there.",
        ),
    ],
    years: Annotated[int | None, typer.Option(min=1, max=100, help="How far back. [default: 5]")] = None,
    full_text: Annotated[
        bool | None, typer.Option("--full-text/--no-full-text", help="Add the texts of version-1 PDFs.")
    ] = None,
    keep_texts: Annotated[
        bool | None,
        typer.Option("--keep-texts/--drop-texts", help="Keep each PDF, or delete it once parsed."),
    ] = None,
    out: Annotated[Path, typer.Option(help="Where results go.")] = DEFAULT_RESULTS,
    corpus: Annotated[str | None, typer.Option(help="A name for the field in the results.")] = None,
    contact: Annotated[
        str | None, typer.Option(help="Your email address, for the services. [default: $CITELENS_CONTACT]")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Ask nothing, and estimate each step.")] = False,
) -> None:
    """Fetch a field's abstracts, references and citations, and make them ready for questions.

    What follows -- goes to Snakemake, as in: -- --configfile FILE.
    """
    from citelens.workflow.following import FollowOptions, follow_field

    options = FollowOptions(years, full_text, keep_texts, contact, corpus)
    with exit_on_error():
        print_indented(follow_field(" ".join(field), out, options, dry_run, context.obj))
