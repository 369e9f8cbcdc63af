"""Crawl a repository into a folder of papers.

The repository is arXiv, bioRxiv or the ACL Anthology. The crawl report counts what was fetched, and says why
anything was not.
"""

from citelens.workflow.job import job

with job(snakemake) as (_, outputs, params):
    from citelens.config.corpora import Source
    from citelens.sources.repositories.crawl import crawl_papers
    from citelens.workflow.script_inputs import crawl_settings

    settings, downloads = crawl_settings(snakemake)
    report = crawl_papers(Source(**params.source), settings, downloads, outputs.papers, params.attempt)
    report.write(outputs.crawl_report)
