"""List the libraries that can extract a PDF's text, which the config's `pdf_library` chooses from."""

from typing import Literal

PdfLibrary = Literal["pdfium", "pdfminer"]
PDF_DISTRIBUTIONS = {"pdfium": "pypdfium2", "pdfminer": "pdfminer.six"}  # These are their names on PyPI.
