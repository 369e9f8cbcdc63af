"""Train the facet classifiers, and compute each paper's objective, method and result vectors.

Those three aspects are the facets. The classifiers assign one to each section and each citing sentence. A
co-citation query is a sentence that cites several papers side by side. Given the sentence and the first
paper, a ranker must find the others. A task is a set of such queries, with the part of the corpus that may be
learned from without seeing their answers.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.config.facets import Facets
    from citelens.similarity.facet_vectors import learn_facets
    from citelens.similarity.task import Task

    task = Task.open(inputs.papers.parent, inputs.words, inputs.queries, snakemake.wildcards.task)
    settings = Facets(**params.settings)
    learn_facets(
        task,
        inputs.word_vectors,
        inputs.headings,
        settings,
        snakemake.threads,
        outputs.facets,
        outputs.summary,
    )
