"""Settings of the readers."""

from typing import Literal

PdfLibrary = Literal["pdfium", "pdfminer"]
