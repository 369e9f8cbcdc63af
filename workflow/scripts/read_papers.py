from pathlib import Path

from citelens.corpus.staging import stage_folder
from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    folder, results = Path(params.folder), Path(params.results)
    cache = outputs.staged.with_name("records.sqlite")  # no output, or each run would delete it first
    stage_folder(folder, outputs.staged, cache, results, params.pdf_library, snakemake.threads)
