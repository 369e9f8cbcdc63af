from citelens.workflow.job import crawl_settings, job

with job(snakemake) as (_, outputs, _):
    from citelens.sources.label_sets import fetch_label_set

    fetch_label_set(snakemake.wildcards.labels, *crawl_settings(snakemake), outputs.labels).write(
        outputs.tally
    )
