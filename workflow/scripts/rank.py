from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.facets.rankers import Means
    from citelens.facets.ranking import write_rankings
    from citelens.facets.task import Task, read_queries
    from citelens.grid import read_choice

    task = Task.open(inputs.papers.parent, inputs.words, inputs.queries, snakemake.wildcards.protocol)
    queries = read_queries(inputs.queries, snakemake.wildcards.protocol)
    point = read_choice(inputs.grid) if inputs.grid else params.points[0]
    means = Means(point, inputs.vectors, params.seed, snakemake.threads)
    write_rankings(task, queries, snakemake.wildcards.ranker, means, inputs.papers.parent, outputs.rankings)
