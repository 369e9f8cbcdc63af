"""Train a neural forecaster for the corpus's last month, and save it in the index.

The index is the folder of what the query commands read. The forecaster is trained as in its backtest, but
never on future citation counts.
"""

from dataclasses import replace

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.forecast.neural.current import train_encoder
    from citelens.workflow.script_inputs import backtest_job

    training = backtest_job(snakemake, inputs, "all", outputs.encoder)
    training = replace(training, config=training.config.for_current_model())
    train_encoder(training, params.dates["citations_until"], outputs.encoder)
