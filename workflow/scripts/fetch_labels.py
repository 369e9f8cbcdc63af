"""Download one published set of labelled headings or citing sentences."""

from citelens.workflow.job import job

with job(snakemake) as (_, outputs, _):
    from citelens.sources.label_sets import fetch_label_set
    from citelens.workflow.script_inputs import crawl_settings

    fetch_label_set(snakemake.wildcards.labels, *crawl_settings(snakemake), outputs.labels).write(
        outputs.tally
    )
