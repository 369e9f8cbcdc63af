from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.facets.rankers import Means
    from citelens.facets.ranking import tune
    from citelens.facets.task import Task, read_queries

    task = Task.open(inputs.papers.parent, inputs.words, inputs.queries, snakemake.wildcards.task)
    queries = read_queries(inputs.queries, snakemake.wildcards.task)
    means = Means({}, inputs.vectors, params.seed, snakemake.threads)
    tune(task, queries, snakemake.wildcards.ranker, params.points, means, outputs.grid)
