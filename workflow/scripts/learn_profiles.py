"""Train the facet encoder that `facet_learned` and `reranked` use.

Those are rankers of similar papers, and a facet is a paper's objective, method or result. The output holds
the encoder and each paper's vectors. A co-citation query is a sentence that cites several papers side by
side. Given the sentence and the first paper, a ranker must find the others. A task is a set of such queries,
with the part of the corpus that may be learned from without seeing their answers.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.similarity.learned.facet_training import learn_profiles
    from citelens.similarity.task import Task

    task = Task.open(inputs.papers.parent, inputs.words, inputs.queries, snakemake.wildcards.task)
    learn_profiles(task, inputs.headings, params.seed, outputs.profiles)
