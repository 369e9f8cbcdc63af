"""Rank the corpus for each test query of one protocol with one ranker.

A co-citation query is a sentence that cites several papers side by side. Given the sentence and the first
paper, a ranker must find the others. A protocol is a way of drawing the queries. The task is what the ranker
may learn from, which leaves their answers out.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.similarity.ranking import write_rankings
    from citelens.similarity.task import Task, read_queries
    from citelens.workflow.script_inputs import job_ranker

    ranker, ranker_inputs = job_ranker(snakemake, inputs)
    task = Task.open(inputs.papers.parent, inputs.words, inputs.queries, snakemake.wildcards.protocol)
    queries = read_queries(inputs.queries, snakemake.wildcards.protocol)
    write_rankings(task, queries, ranker, ranker_inputs, inputs.papers.parent, outputs.rankings)
