"""Write each month's training papers with the labels that were known then, and its test papers.

Each such month is a subset, on which forecasts of first-year citations are backtested. The plan lists the
months, from which Snakemake derives the later jobs.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.forecast.subsets import write_subsets

    write_subsets(inputs.papers.parent, outputs.subsets, outputs.plan, **params.settings)
