"""This package reads papers' files into paper records, and finds the sections and citations in a record.

A paper record (`record.Paper`) holds one paper's metadata, text and reference list, whatever the format of
its file. `files.read_file` is the entry point.
"""
