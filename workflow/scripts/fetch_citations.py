"""Fetch who cites each paper, and when, from a citation service."""

from pathlib import Path

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.corpus.build import open_catalogue
    from citelens.sources.citations.crawl import crawl_citations
    from citelens.workflow.script_inputs import crawl_settings

    papers = open_catalogue(Path(params.folder), inputs.staged).papers
    report = crawl_citations(
        papers, params.service, *crawl_settings(snakemake), outputs.citations, params.attempt
    )
    report.write(outputs.tally)
