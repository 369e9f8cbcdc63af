from pathlib import Path

from citelens.workflow.job import job, kept_folder

with job(snakemake) as (inputs, outputs, params):
    from citelens.corpus.staging import stage_folder

    folder, results = Path(params.folder), Path(params.results)
    cache = kept_folder(snakemake, "records.sqlite")
    stage_folder(folder, outputs.staged, cache, results, params.pdf_library, snakemake.threads)
