"""The `fused` family of citation forecasters: one ridge regression on text, references and history.

`walk_forward` ties the modules together. For each month, `references`, `attributes`, `neighbours`, `history`
and `design` describe the papers, `fitting` fits a `linear` model, `calibration` turns its scores into a
`negative_binomial` distribution of citations, and `model` makes the forecasts, whose reasons get their
`details`. `backtest` and `current` are the entry points.
"""
