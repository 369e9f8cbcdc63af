"""Store each paper's masked text as word ids, for the rankers."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.similarity.words import index_words

    index_words(inputs.papers.parent, outputs.words)
