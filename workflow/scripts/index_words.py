"""Store each paper's masked text as word ids, for the rankers.

Masked text has no citation markers, which would give away what the rankers of similar papers must predict.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.similarity.words import index_words

    index_words(inputs.papers.parent, outputs.words)
