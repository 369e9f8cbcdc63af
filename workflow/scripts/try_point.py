"""Run one forecaster with one point of its grid on the development month, which is the first subset."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.workflow.script_inputs import backtest_job

    backtest_job(snakemake, inputs, slice(1), outputs.run).run(outputs.run)
