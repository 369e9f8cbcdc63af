"""Download Wikipedia text for the word vectors.

`params.words` is how many words to take. The crawl report counts what was fetched, and says why anything was
not.
"""

from citelens.workflow.job import job

with job(snakemake) as (_, outputs, params):
    from citelens.sources.wikipedia import fetch_wikipedia
    from citelens.workflow.script_inputs import crawl_settings

    settings, downloads = crawl_settings(snakemake)
    report = fetch_wikipedia(params.words, settings, downloads, outputs.text)
    report.write(outputs.crawl_report)
