from citelens.workflow.job import hardware_settings, job, kept_folder

with job(snakemake) as (inputs, outputs, params):
    from citelens.config.grid import read_choice
    from citelens.forecast.runs import Forecasting
    from citelens.forecast.subsets import read_subsets
    from citelens.io.cache import Cache

    kept = Cache(kept_folder(snakemake, "forecasts"))
    method = Forecasting(
        snakemake.wildcards.method,
        params.settings,
        hardware_settings(snakemake),
        inputs.prepared,
        inputs.checkpoint,
        kept,
    )
    subsets = read_subsets(inputs.subsets, params.months)[: params.most]
    point = params.point or read_choice(inputs.grid)
    method.run(point, params.seed, subsets, outputs.run, params.extendable)
