from citelens.config.forecast import Forecast
from citelens.forecast.fused.current import train_current
from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    settings = Forecast(**params.settings)
    encoder = {"encoder_runs": inputs.encoder_runs, "encoder": next(iter(inputs.encoder), None)}
    train_current(inputs.papers.parent, inputs.terms, settings, out=outputs.model, **params.dates, **encoder)
