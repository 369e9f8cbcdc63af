"""Check on the first test month that a plug-in forecaster does not use the future."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.workflow.leak_check import check_forecaster
    from citelens.workflow.script_inputs import backtest_job

    check_forecaster(backtest_job(snakemake, inputs, slice(1, 2), outputs.verdict), outputs.verdict)
