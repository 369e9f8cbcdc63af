"""The forecaster that learns from citation totals, which is all that a database export says of citations.

A total that was counted on some day is known only from that day. So this is a *current* model, for papers
that are scored on that day or later, and never part of a backtest. `counts` turns the totals into labels,
`inputs` describes the papers, `fitting` fits a ridge regression, `calibration` maps its scores to first-year
counts, and `model` makes the forecasts. `training` ties them together.
"""
