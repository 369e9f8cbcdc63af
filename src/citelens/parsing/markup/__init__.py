"""This package reads papers in markup: LaTeXML and HighWire HTML, and JATS and TEI XML.

`documents` chooses the reader. Each reader tells `walk` what its elements mean, and `walk` builds the
sections and paragraphs.
"""
