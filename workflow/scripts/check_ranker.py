"""Check that a plug-in ranker does not use the hidden citations or later papers.

A co-citation query is a sentence that cites several papers side by side. Given the sentence and the first
paper, a ranker must find the others. Its scores must stay the same when those answers are taken out of the
corpus. A protocol is a way of drawing the queries.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.workflow.leak_check import check_ranker
    from citelens.workflow.script_inputs import job_ranker

    ranker, ranker_inputs = job_ranker(snakemake, inputs)
    corpus = inputs.papers.parent
    protocol = snakemake.wildcards.protocol
    check_ranker(ranker, ranker_inputs, corpus, inputs.words, inputs.queries, protocol, outputs.verdict)
