from pathlib import Path

from citelens.facets.learned.teaching import learn_profiles
from citelens.facets.task import Task
from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    task = Task.open(inputs.papers.parent, inputs.words, inputs.queries, snakemake.wildcards.task)
    learn_profiles(task, Path(params.headings), params.seed, outputs.profiles)
