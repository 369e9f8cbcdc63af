"""Tokenise each paper with a pretrained encoder's tokenizer.

This is done once for all forecasters that share the encoder. The cache holds the papers that an earlier run
tokenised.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.forecast.neural.tokens import tokenize
    from citelens.workflow.script_inputs import job_cache

    tokenize(inputs.papers.parent, inputs.checkpoint, outputs.tokens, job_cache(snakemake))
