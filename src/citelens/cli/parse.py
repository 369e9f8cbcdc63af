"""Define `citelens parse`, which prints the sections, references and citation markers found in papers."""

from pathlib import Path
from typing import Annotated

import typer

from citelens.config.parsing import PdfLibrary


def parse(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="Papers (PDF, .tex, .docx, HTML, XML, MECA, text), exports such as RIS or CSV, or folders."
        ),
    ],
    pdf_library: Annotated[PdfLibrary, typer.Option(help="What reads the lines of a PDF.")] = "pdfium",
    cores: Annotated[int | None, typer.Option(min=1, help="[default: all]")] = None,
) -> None:
    """Print paper records, one JSON line each. Files and entries that give none are named on stderr."""
    from citelens.parsing.printing import print_records

    raise typer.Exit(0 if print_records(files, pdf_library, cores) else 1)
