"""Forecast a paper's first-year citations as of a later month, when some of them are known.

`regression` is the model of the citations still to come, and `update` fits and applies it as of a month.
`from_totals` applies it to a corpus that has only one citation total for each paper.
"""
