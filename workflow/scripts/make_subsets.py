from citelens.forecast.subsets import write_subsets
from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    write_subsets(inputs.papers.parent, outputs.subsets, outputs.plan, **params.settings)
