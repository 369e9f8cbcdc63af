from citelens.workflow.job import job, kept_folder

with job(snakemake) as (inputs, outputs, params):
    from citelens.config.forecast import Forecast
    from citelens.forecast.fused.current import train_current
    from citelens.io.cache import Cache

    settings = Forecast(**params.settings)
    encoder = {"encoder_runs": inputs.encoder_runs, "encoder": next(iter(inputs.encoder), None)}
    kept = Cache(kept_folder(snakemake, "forecasts"))
    train_current(
        inputs.papers.parent, inputs.terms, settings, out=outputs.model, kept=kept, **params.dates, **encoder
    )
