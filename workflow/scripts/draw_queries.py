"""Draw the co-citation queries: sentences that cite several papers side by side.

Given such a sentence and its first paper, a ranker must find the others. A protocol is a way of drawing them:
at random, or from the last months. The plan records which protocols the corpus is large enough for.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.config.facets import Queries
    from citelens.similarity.queries import write_queries

    settings = Queries(**params.settings)
    write_queries(
        inputs.papers.parent, outputs.queries, outputs.plan, params.protocols, settings, params.seed
    )
