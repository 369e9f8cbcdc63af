"""Read manuscripts in the formats that authors write them in: LaTeX and Word.

`latex.read_latex` and `word.read_word` are the entry points. Each returns the fields of a paper record.
"""
