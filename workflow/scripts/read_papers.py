from pathlib import Path

from citelens.corpus.staging import stage_folder
from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    stage_folder(Path(params.folder), outputs.staged, Path(params.results), snakemake.threads)
