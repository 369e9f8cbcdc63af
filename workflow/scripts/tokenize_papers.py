from citelens.workflow.job import job, kept_folder

with job(snakemake) as (inputs, outputs, params):
    from citelens.forecast.neural.tokens import tokenize

    tokenize(
        inputs.papers.parent,
        inputs.checkpoint,
        outputs.tokens,
        kept_folder(snakemake, "tokens", outputs.tokens.name),
    )
