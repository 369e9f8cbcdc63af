from citelens.workflow.job import hardware_settings, job, kept_folder

with job(snakemake) as (inputs, outputs, params):
    from citelens.forecast.runs import Forecasting
    from citelens.forecast.subsets import read_subsets
    from citelens.kept import Kept

    kept = Kept(kept_folder(snakemake, "forecasts"))
    method = Forecasting(
        snakemake.wildcards.method,
        params.settings,
        hardware_settings(snakemake),
        inputs.prepared,
        inputs.checkpoint,
        kept,
    )
    method.run(params.point, params.seed, read_subsets(inputs.subsets)[:1], outputs.run)
