from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.forecast.predictions import collect_predictions

    collect_predictions(inputs.papers.parent, inputs.runs, params.imputation, outputs.predictions)
