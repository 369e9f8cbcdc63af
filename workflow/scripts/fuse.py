from citelens.workflow.job import job, kept_folder

with job(snakemake) as (inputs, outputs, params):
    from citelens.config.forecast import Forecast
    from citelens.forecast.fused.backtest import backtest
    from citelens.forecast.subsets import read_subsets
    from citelens.io.cache import Cache

    method, seed = snakemake.wildcards.method, int(snakemake.wildcards.seed)
    subsets, settings = read_subsets(inputs.subsets), Forecast(**params.settings)
    kept = Cache(kept_folder(snakemake, "forecasts"))
    backtest(
        inputs.papers.parent, inputs.terms, subsets, method, seed, settings, inputs.encoder, outputs.run, kept
    )
