"""Gather every ranker's rankings in one table.

Each input holds one ranker's top papers for the test queries of the co-citation study.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    import pandas as pd

    pd.concat(map(pd.read_parquet, inputs.parts)).to_parquet(outputs.rankings, index=False)
