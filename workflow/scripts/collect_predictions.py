"""Gather all predictions with their labels in one table, and the training curves in another.

A run holds one forecaster's predictions of citations for the test months. A trial holds its predictions for
the development month, with one combination of hyperparameters.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.forecast.predictions import collect_curves, collect_predictions

    collect_predictions(inputs.papers.parent, inputs.runs, params.imputation, outputs.predictions)
    collect_curves(inputs.trials, inputs.runs, outputs.curves)
