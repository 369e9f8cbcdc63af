"""Rank the corpus for each test query of one protocol with one ranker."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.similarity.ranking import write_rankings
    from citelens.similarity.task import Task, read_queries
    from citelens.workflow.script_inputs import job_ranker

    task = Task.open(inputs.papers.parent, inputs.words, inputs.queries, snakemake.wildcards.protocol)
    queries = read_queries(inputs.queries, snakemake.wildcards.protocol)
    write_rankings(task, queries, *job_ranker(snakemake, inputs), inputs.papers.parent, outputs.rankings)
