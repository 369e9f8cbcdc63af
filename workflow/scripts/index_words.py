from citelens.facets.words import index_words
from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    index_words(inputs.papers.parent, outputs.words)
