"""Choose the point of a forecaster's grid that did best on the development month.

A point of a grid is one combination of the hyperparameters that are searched. Each trial holds one point's
citation forecasts for that month, which is set aside for this choice.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.forecast.predictions import choose_point

    choose_point(inputs.papers.parent, params.points, inputs.trials, outputs.grid)
