"""Link the parsed papers' references, and write the corpus tables.

The staged tables hold the papers as they were parsed. Linking merges copies of a paper, and finds which
entries of each reference list are papers of the corpus. Any downloaded citations are added.
"""

from pathlib import Path

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.corpus.build import build_corpus

    sources = list(map(Path, params.sources))
    build_corpus(sources, inputs.staged, outputs.papers.parent, inputs.crawled, inputs.citations)
