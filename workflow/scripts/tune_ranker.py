from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.similarity.rankers import RankerInputs
    from citelens.similarity.ranking import tune
    from citelens.similarity.task import Task, read_queries

    task = Task.open(inputs.papers.parent, inputs.words, inputs.queries, snakemake.wildcards.task)
    queries = read_queries(inputs.queries, snakemake.wildcards.task)
    means = RankerInputs({}, inputs.vectors, params.seed, snakemake.threads)
    tune(task, queries, snakemake.wildcards.ranker, params.points, means, outputs.grid)
