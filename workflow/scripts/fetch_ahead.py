"""Fetch and encode the papers of a followed field that its first index leaves out. This fills the caches."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, _):
    from citelens.sources.crawl_report import CrawlReport
    from citelens.workflow.fetch_ahead import fetch_ahead
    from citelens.workflow.script_inputs import crawl_settings, job_cache, run_config

    report = CrawlReport.read(inputs.first_report)
    if report.fetched < report.listed:
        config, cache = run_config(snakemake), job_cache(snakemake)
        field = config.corpora[snakemake.wildcards.corpus].follow
        report = fetch_ahead(field, *crawl_settings(snakemake), config.pdf_library, inputs.model, cache)
    report.write(outputs.crawl_report)
