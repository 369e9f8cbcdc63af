"""Write each month's training papers with the labels that were known then, and its test papers."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.forecast.subsets import write_subsets

    write_subsets(inputs.papers.parent, outputs.subsets, outputs.plan, **params.settings)
