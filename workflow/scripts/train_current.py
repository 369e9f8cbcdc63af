"""Fit the forecast models that answer questions, and forecast every paper as of the month it appeared.

The "current" model is a ridge regression on a paper's hashed terms, references and features. If a neural
encoder is configured, its predictions are blended in with a weight that is learned from its backtest runs.
Where the papers come with citation totals, the current model learns from those.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.config.forecast import Fused
    from citelens.forecast.fused.current import train_current
    from citelens.workflow.script_inputs import forecast_config, job_cache, job_forecaster

    config = forecast_config(snakemake).for_current_model()
    settings = Fused(**job_forecaster(snakemake, config.current_method).settings)
    train_current(
        inputs.papers.parent,
        inputs.terms,
        config.model_copy(update={"fused": settings}),
        **params.dates,
        out=outputs.model,
        encoder_runs=inputs.encoder_runs,
        encoder=next(iter(inputs.encoder), None),
        cache=job_cache(snakemake),
    )
