from citelens.workflow.job import hardware_settings, job, kept_folder

with job(snakemake) as (inputs, outputs, params):
    from citelens.config.forecast import Hardware, TrainConfig
    from citelens.forecast.neural.frozen import freeze_features

    method, recipe, hardware = (
        snakemake.wildcards.method,
        TrainConfig(**params.reading),
        Hardware(**hardware_settings(snakemake)),
    )
    kept = kept_folder(snakemake, "frozen", method)
    freeze_features(
        inputs.subsets, inputs.tokens, inputs.checkpoint, method, recipe, hardware, outputs.features, kept
    )
