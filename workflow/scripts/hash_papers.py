from citelens.workflow.job import job, kept_folder

with job(snakemake) as (inputs, outputs, params):
    from citelens.forecast.terms import hash_papers

    hash_papers(inputs.papers.parent, outputs.terms, kept_folder(snakemake, "terms"))
