from citelens.forecast.tfidf import count_terms
from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    count_terms(inputs.papers.parent, params.ngrams, outputs.terms)
