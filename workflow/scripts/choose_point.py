"""Choose the point of a forecaster's grid that did best on the development month."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.forecast.predictions import choose_point

    choose_point(inputs.papers.parent, params.points, inputs.trials, outputs.grid)
