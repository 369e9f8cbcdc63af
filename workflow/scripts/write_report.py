from pathlib import Path

from citelens.config.root import validate
from citelens.report.page import write_report
from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    write_report(validate(params.config), Path(params.headings), outputs.page.parent)
