from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.config.root import validate
    from citelens.report.page import write_report

    write_report(validate(params.config), inputs.headings, outputs.page.parent)
