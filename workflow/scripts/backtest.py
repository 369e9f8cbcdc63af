from citelens.forecast.runs import Forecasting
from citelens.forecast.subsets import read_subsets
from citelens.grid import read_choice
from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    method = Forecasting(
        snakemake.wildcards.method, params.settings, params.hardware, inputs.prepared, inputs.checkpoint
    )
    subsets = read_subsets(inputs.subsets, snakemake.wildcards.months)
    method.run(read_choice(inputs.grid), int(snakemake.wildcards.seed), subsets, outputs.run)
