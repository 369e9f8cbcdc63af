"""This package reads a paper's PDF into a paper record. `reader.read_pdf` is the entry point.

A PDF library (`pdfium` or `pdfminer`) gives each page's lines with their fonts and positions. The other
modules use layout rules to find the reading order, title, abstract, headings, paragraphs and references.
"""
