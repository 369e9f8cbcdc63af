"""Citation forecasting: monthly subsets, predictors and metrics."""
