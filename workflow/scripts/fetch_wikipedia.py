from citelens.workflow.job import crawl_settings, job

with job(snakemake) as (_, outputs, params):
    from citelens.sources.wikipedia import fetch_wikipedia

    fetch_wikipedia(params.words, *crawl_settings(snakemake), outputs.text).write(outputs.tally)
