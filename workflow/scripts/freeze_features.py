from citelens.config.forecast import Hardware, Recipe
from citelens.forecast.neural.frozen import freeze_features
from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    method, recipe, hardware = (
        snakemake.wildcards.method,
        Recipe(**params.reading),
        Hardware(**params.hardware),
    )
    freeze_features(
        inputs.subsets, inputs.tokens, inputs.checkpoint, method, recipe, hardware, outputs.features
    )
