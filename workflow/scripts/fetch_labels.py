"""Download one published set of labelled headings or citing sentences.

They train the classifiers that tell whether a text is about an objective, a method or a result. The crawl
report counts what was fetched, and says why anything was not.
"""

from citelens.workflow.job import job

with job(snakemake) as (_, outputs, _):
    from citelens.sources.label_sets import fetch_label_set
    from citelens.workflow.script_inputs import crawl_settings

    settings, downloads = crawl_settings(snakemake)
    report = fetch_label_set(snakemake.wildcards.labels, settings, downloads, outputs.labels)
    report.write(outputs.crawl_report)
