"""Fetch who cites each paper, and when, from a citation service.

The service is Semantic Scholar or OpenAlex, and it is asked by the ids of the parsed ("staged") papers. The
crawl report counts what was fetched, and says why anything was not.
"""

from pathlib import Path

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.corpus.build import open_catalogue
    from citelens.sources.citations.crawl import crawl_citations
    from citelens.workflow.script_inputs import crawl_settings

    papers = open_catalogue(list(map(Path, params.sources)), inputs.staged).papers
    settings, downloads = crawl_settings(snakemake)
    report = crawl_citations(papers, params.service, settings, downloads, outputs.citations, params.attempt)
    report.write(outputs.crawl_report)
