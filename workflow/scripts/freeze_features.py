"""Encode each paper's chunks once with a frozen encoder, for all months, seeds and grid points.

A chunk is a run of tokens that fits the encoder. A citation forecaster that does not fine-tune its encoder
then trains on these stored vectors.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.config.forecast import TrainConfig
    from citelens.forecast.neural.frozen import freeze_features
    from citelens.workflow.script_inputs import forecast_config, job_cache, job_forecaster

    freeze_features(
        inputs.subsets,
        inputs.tokens,
        inputs.checkpoint,
        job_forecaster(snakemake).entry.architecture,
        TrainConfig(**params.settings["chunking"]),
        forecast_config(snakemake).hardware,
        outputs.features,
        job_cache(snakemake),
    )
