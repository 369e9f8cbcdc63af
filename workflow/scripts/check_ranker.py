"""Check that a plug-in ranker does not use the hidden citations or later papers."""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.workflow.leak_check import check_ranker
    from citelens.workflow.script_inputs import job_ranker

    corpus, protocol = inputs.papers.parent, snakemake.wildcards.protocol
    check_ranker(
        *job_ranker(snakemake, inputs), corpus, inputs.words, inputs.queries, protocol, outputs.verdict
    )
