"""Run one forecaster with one seed and one point of its grid over the job's months."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.workflow.script_inputs import backtest_job

    backtest_job(snakemake, inputs, snakemake.wildcards.months, outputs.run).run(outputs.run)
