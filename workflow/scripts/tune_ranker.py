"""Choose the point of a ranker's grid that does best on the development queries.

A point of a grid is one combination of the hyperparameters that are searched. A co-citation query is a
sentence that cites several papers side by side. Given the sentence and the first paper, a ranker must find
the others. A task is a set of such queries, with the part of the corpus that may be learned from without
seeing their answers.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.similarity.ranking import tune
    from citelens.similarity.task import Task, read_queries
    from citelens.workflow.script_inputs import job_ranker

    ranker, ranker_inputs = job_ranker(snakemake, inputs)
    task = Task.open(inputs.papers.parent, inputs.words, inputs.queries, snakemake.wildcards.task)
    queries = read_queries(inputs.queries, snakemake.wildcards.task)
    tune(task, queries, ranker, ranker_inputs, outputs.grid)
