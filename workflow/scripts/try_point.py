"""Run one forecaster with one point of its grid on the development month, which is the first subset.

Forecasts of a paper's first-year citations are backtested on monthly subsets. Each tests on one month's
papers, and trains on earlier ones with only the citations that were known by then. A point of a grid is one
combination of the hyperparameters that are searched.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.workflow.script_inputs import backtest_job

    backtest_job(snakemake, inputs, slice(1), outputs.run).run(outputs.run)
