"""Parse folders and files of papers into tables whose references are not yet linked.

These are called the staged tables. The cache holds the files that an earlier run parsed.
"""

from pathlib import Path

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.corpus.attachments import ATTACHMENT_LIST, save_attachment_list
    from citelens.corpus.staging import stage_folder
    from citelens.workflow.script_inputs import job_cache, run_config

    config = run_config(snakemake)
    attached = stage_folder(
        list(map(Path, params.sources)),
        outputs.staged,
        job_cache(snakemake),
        config.results,
        config.pdf_library,
        snakemake.threads,
    )
    save_attachment_list(outputs.staged.parent / ATTACHMENT_LIST, attached, params.attachments)
