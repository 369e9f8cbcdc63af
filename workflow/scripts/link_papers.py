"""Link the parsed papers' references, and write the corpus tables."""

from pathlib import Path

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.corpus.build import build_corpus

    build_corpus(Path(params.folder), inputs.staged, outputs.papers.parent, inputs.crawled, inputs.citations)
