"""Crawl a repository into a folder of papers."""

from citelens.workflow.job import job

with job(snakemake) as (_, outputs, params):
    from citelens.config.corpora import Source
    from citelens.sources.repositories.crawl import crawl_papers
    from citelens.workflow.script_inputs import crawl_settings

    report = crawl_papers(Source(**params.source), *crawl_settings(snakemake), outputs.papers, params.attempt)
    report.write(outputs.tally)
