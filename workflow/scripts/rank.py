from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.config.grid import read_choice
    from citelens.similarity.rankers import RankerInputs
    from citelens.similarity.ranking import write_rankings
    from citelens.similarity.task import Task, read_queries

    task = Task.open(inputs.papers.parent, inputs.words, inputs.queries, snakemake.wildcards.protocol)
    queries = read_queries(inputs.queries, snakemake.wildcards.protocol)
    point = read_choice(inputs.grid) if inputs.grid else params.points[0]
    means = RankerInputs(point, inputs.vectors, params.seed, snakemake.threads)
    write_rankings(task, queries, snakemake.wildcards.ranker, means, inputs.papers.parent, outputs.rankings)
