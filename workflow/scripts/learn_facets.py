"""Train the facet classifiers, and compute each paper's objective, method and result vectors."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.config.facets import Facets
    from citelens.similarity.facet_vectors import learn_facets
    from citelens.similarity.task import Task

    task = Task.open(inputs.papers.parent, inputs.words, inputs.queries, snakemake.wildcards.task)
    settings, headings = Facets(**params.settings), inputs.headings
    learn_facets(
        task, inputs.word_vectors, headings, settings, snakemake.threads, outputs.facets, outputs.summary
    )
