"""The choice of library that extracts the lines of a PDF."""

from typing import Literal

PdfLibrary = Literal["pdfium", "pdfminer"]
PDF_DISTRIBUTIONS = {"pdfium": "pypdfium2", "pdfminer": "pdfminer.six"}  # their names for pip
