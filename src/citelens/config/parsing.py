"""List the libraries that can extract a PDF's text, which the config's `pdf_library` chooses from."""

from typing import Literal

PdfLibrary = Literal["pdfium", "pdfminer"]
_DISTRIBUTIONS = {"pdfium": "pypdfium2", "pdfminer": "pdfminer.six"}  # These are their names on PyPI.


def installed_pdf_library(library: PdfLibrary) -> list[str]:
    """Return the library's name and its installed version, on which the parsed records depend."""
    from importlib.metadata import version  # Every command imports this module, and few need a version.

    return [library, version(_DISTRIBUTIONS[library])]
