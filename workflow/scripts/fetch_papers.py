from citelens.workflow.job import crawl_settings, job

with job(snakemake) as (_, outputs, params):
    from citelens.config.corpora import Source
    from citelens.sources.repositories.crawl import crawl_papers

    tally = crawl_papers(Source(**params.source), *crawl_settings(snakemake), outputs.papers, params.attempt)
    tally.write(outputs.tally)
