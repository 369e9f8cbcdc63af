"""The positions of a paper's parts in a list of its texts, as `Corpus.texts` gives it."""

TITLE, ABSTRACT, BODY = 0, 1, 2  # positions among the pieces of `Corpus.texts`
