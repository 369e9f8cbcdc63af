import pandas as pd

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    pd.concat(map(pd.read_parquet, inputs.parts)).to_parquet(outputs.rankings, index=False)
