from citelens.workflow.job import hardware_settings, job

with job(snakemake) as (inputs, outputs, params):
    from citelens.config.forecast import Forecast, Hardware, TrainConfig
    from citelens.config.grid import read_choice
    from citelens.forecast.neural.current import train_encoder
    from citelens.forecast.neural.run import TrainingRun

    method, recipe, point = (
        snakemake.wildcards.method,
        TrainConfig(**params.recipe),
        params.point or read_choice(inputs.grid),
    )
    run = TrainingRun(
        method, recipe, params.seed, point["epochs"], point["rate"], inputs.checkpoint, inputs.tokens
    )
    settings, hardware = Forecast(**params.settings), Hardware(**hardware_settings(snakemake))
    train_encoder(inputs.papers.parent, run, settings, hardware, params.until, outputs.encoder)
