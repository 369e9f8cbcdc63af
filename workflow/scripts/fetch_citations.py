from pathlib import Path

from citelens.workflow.job import crawl_settings, job

with job(snakemake) as (inputs, outputs, params):
    from citelens.corpus.build import open_catalogue
    from citelens.sources.citations.crawl import crawl_citations

    papers = open_catalogue(Path(params.folder), inputs.staged).papers
    tally = crawl_citations(
        papers, params.service, *crawl_settings(snakemake), outputs.citations, params.attempt
    )
    tally.write(outputs.tally)
