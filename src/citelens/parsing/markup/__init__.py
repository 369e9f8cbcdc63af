"""Readers of tagged papers: LaTeXML and HighWire HTML, JATS and TEI."""
