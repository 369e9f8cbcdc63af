"""This package holds what the PDF and plain-text readers share, since neither has markup to rely on.

It repairs typeset text, chooses the numbered headings, splits and parses reference lists, and links citation
markers such as "[3]" to their references.
"""
