"""Turn each paper's title and abstract into vectors. The cache holds the texts that earlier runs encoded."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.embedding.papers import encode_papers
    from citelens.workflow.script_inputs import job_cache

    device = "cpu"
    if snakemake.resources.get("gpu"):
        from citelens.forecast.neural.devices import choose_device

        device = choose_device("auto").type
    cache = job_cache(snakemake)
    encode_papers(inputs.papers.parent, inputs.model, outputs.vectors, cache, snakemake.threads, device)
