"""Build the search index that `similar`, `suggest` and the explorer read."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.search.build import build_index

    build_index(inputs.papers.parent, inputs.words, inputs.headings, params.seed, outputs.index)
