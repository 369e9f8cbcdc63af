"""Download Wikipedia text for the word vectors."""

from citelens.workflow.job import job

with job(snakemake) as (_, outputs, params):
    from citelens.sources.wikipedia import fetch_wikipedia
    from citelens.workflow.script_inputs import crawl_settings

    fetch_wikipedia(params.words, *crawl_settings(snakemake), outputs.text).write(outputs.tally)
