"""Hash each paper's words, for the forecasters that use TF-IDF.

This is done once for all months of the backtest. The cache holds the papers that an earlier run hashed.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.forecast.terms import hash_papers
    from citelens.workflow.script_inputs import job_cache

    hash_papers(inputs.papers.parent, outputs.terms, job_cache(snakemake))
