"""Generate the demo's synthetic papers.

They let the whole workflow run without a download of papers.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.config.corpora import Synthetic
    from citelens.demo.synthetic import generate_corpus

    generate_corpus(Synthetic(**params.settings), outputs.papers)
