"""Train fastText word vectors on the papers that a co-citation task may see."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.config.facets import WordVectors
    from citelens.similarity.task import Task
    from citelens.similarity.word_vectors import train_word_vectors

    task = Task.open(inputs.papers.parent, inputs.words, inputs.queries, snakemake.wildcards.task)
    settings = WordVectors(**params.settings)
    train_word_vectors(task, settings, params.seed, snakemake.threads, outputs.vectors, inputs.wikipedia)
