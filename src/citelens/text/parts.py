"""Name the positions in the list of strings that holds a paper's text.

`Corpus.texts` gives each paper as `[title, abstract, heading 1, text 1, heading 2, text 2, ...]`, with one
heading and one text for each top-level section. These strings are called the paper's parts.
"""

TITLE = 0
ABSTRACT = 1
BODY = 2  # The first heading is here, so `parts[BODY:]` is the whole body.
