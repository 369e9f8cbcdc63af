"""Copy the pretrained sentence encoder into the results, or record why there is none."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.embedding.fetch import fetch_model
    from citelens.workflow.script_inputs import run_config

    fetch_model(run_config(snakemake).embedding, outputs.model, params.attempt)
