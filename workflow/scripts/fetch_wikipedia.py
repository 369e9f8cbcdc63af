from citelens.sources.wikipedia import fetch_wikipedia
from citelens.workflow.job import crawl_settings, job

with job(snakemake) as (_, outputs, params):
    fetch_wikipedia(params.words, *crawl_settings(snakemake), outputs.text).write(outputs.tally)
