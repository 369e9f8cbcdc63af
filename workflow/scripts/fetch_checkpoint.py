"""Copy a pretrained encoder into the results, so that no later job needs the network.

`params.name` is a Hugging Face model's name or a local folder.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.forecast.neural.checkpoints import fetch_checkpoint

    fetch_checkpoint(params.name, outputs.checkpoint)
