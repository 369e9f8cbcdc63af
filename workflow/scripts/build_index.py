from pathlib import Path

from citelens.facets.learned.index import build_index
from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    build_index(inputs.papers.parent, inputs.words, Path(params.headings), params.seed, outputs.index)
