from citelens.forecast.runs import Forecasting
from citelens.forecast.subsets import read_subsets
from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    method = Forecasting(
        snakemake.wildcards.method, params.settings, params.hardware, inputs.prepared, inputs.checkpoint
    )
    method.run(params.point, params.seed, read_subsets(inputs.subsets)[:1], outputs.run)
