"""Train the facet encoder that `facet_learned` and `reranked` use."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.similarity.learned.facet_training import learn_profiles
    from citelens.similarity.task import Task

    task = Task.open(inputs.papers.parent, inputs.words, inputs.queries, snakemake.wildcards.task)
    learn_profiles(task, inputs.headings, params.seed, outputs.profiles)
