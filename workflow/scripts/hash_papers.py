from citelens.forecast.terms import hash_papers
from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    hash_papers(inputs.papers.parent, outputs.terms)
