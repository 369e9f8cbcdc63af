from citelens.forecast.neural.tokens import tokenize
from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    tokenize(inputs.papers.parent, inputs.checkpoint, outputs.tokens)
