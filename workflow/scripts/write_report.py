"""Write both studies' tables and the report's page.

One study compares forecasters of citations, and the other compares rankers of similar papers. Their results
are read from the folder that the config names.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.report.page import write_report
    from citelens.workflow.script_inputs import run_config

    write_report(run_config(snakemake), inputs.headings, outputs.page.parent)
