"""Fetch a followed field as a folder of paper records. The crawl report says what is missing, if anything."""

from citelens.workflow.job import job

with job(snakemake) as (_, outputs, params):
    from citelens.config.fields import Followed
    from citelens.sources.fields.crawl import crawl_field
    from citelens.workflow.script_inputs import crawl_settings, run_config

    settings, downloads = crawl_settings(snakemake)
    pdf_library = run_config(snakemake).pdf_library
    field = Followed(**params.field)
    report = crawl_field(field, settings, downloads, outputs.papers, pdf_library, snakemake.threads)
    report.write(outputs.crawl_report)
