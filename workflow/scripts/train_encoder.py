from citelens.config.forecast import Forecast, Hardware, Recipe
from citelens.forecast.neural.backtest import Run
from citelens.forecast.neural.current import train_encoder
from citelens.grid import read_choice
from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    method, recipe, point = snakemake.wildcards.method, Recipe(**params.recipe), read_choice(inputs.grid)
    run = Run(method, recipe, params.seed, point["epochs"], point["rate"], inputs.checkpoint, inputs.tokens)
    settings, hardware = Forecast(**params.settings), Hardware(**params.hardware)
    train_encoder(inputs.papers.parent, run, settings, hardware, params.until, outputs.encoder)
