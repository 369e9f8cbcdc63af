"""Choose the point of a ranker's grid that does best on the development queries."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.similarity.ranking import tune
    from citelens.similarity.task import Task, read_queries
    from citelens.workflow.script_inputs import job_ranker

    task = Task.open(inputs.papers.parent, inputs.words, inputs.queries, snakemake.wildcards.task)
    queries = read_queries(inputs.queries, snakemake.wildcards.task)
    tune(task, queries, *job_ranker(snakemake, inputs), outputs.grid)
