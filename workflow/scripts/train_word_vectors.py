"""Train fastText word vectors on the papers that a co-citation task may see.

A co-citation query is a sentence that cites several papers side by side. Given the sentence and the first
paper, a ranker must find the others. A task is a set of such queries, with the part of the corpus that may be
learned from without seeing their answers.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.config.facets import WordVectors
    from citelens.similarity.task import Task
    from citelens.similarity.word_vectors import train_word_vectors

    task = Task.open(inputs.papers.parent, inputs.words, inputs.queries, snakemake.wildcards.task)
    settings = WordVectors(**params.settings)
    train_word_vectors(task, settings, params.seed, snakemake.threads, outputs.vectors, inputs.wikipedia)
