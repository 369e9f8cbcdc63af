"""Check on the first test month that a plug-in forecaster does not use the future.

The forecaster, which comes from a user's plug-in, must predict the same when the future is taken out of the
corpus. The monthly subsets begin with a development month, so the first test month has index 1.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.workflow.leak_check import check_forecaster
    from citelens.workflow.script_inputs import backtest_job

    check_forecaster(backtest_job(snakemake, inputs, slice(1, 2), outputs.verdict), outputs.verdict)
