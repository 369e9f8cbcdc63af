"""Build the search index that `similar`, `suggest` and the explorer read.

It is built from the corpus's tables, its texts as word ids, and a table that says which section headings mean
a paper's objective, method or result.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.search.build import build_index

    build_index(
        inputs.papers.parent, inputs.words, inputs.headings, params.seed, outputs.index, inputs.vectors
    )
