"""What a job runs on: its threads, its card, its environment, and the sizes that its needs grow with."""

import os
from importlib.metadata import requires

from snakemake.utils import available_cpu_count

from citelens.workflow.bundle import SOURCE, WORKFLOW
from citelens.workflow.resources import megabytes, job_resources

ENVIRONMENT = str(WORKFLOW / "envs/citelens.yaml")
# That environment takes the package and its list of dependencies from the installation that runs the workflow.
os.environ.update(CITELENS_SOURCE=str(SOURCE), CITELENS_REQUIREMENTS="\n".join(requires("citelens")))


def job_threads(wildcards):
    """More than the machine has would only spin."""
    return PLAN.config.threads if workflow.non_local_exec else min(PLAN.config.threads, available_cpu_count())


def all_threads(wildcards):
    return PLAN.config.threads if workflow.non_local_exec else available_cpu_count()


def gpus_of(wildcards):
    return PLAN.gpus(wildcards.method, workflow.non_local_exec)


def text_mb(wildcards):
    """Of the compressed text: about 20 for 1,000 papers."""
    corpus = wildcards.get("corpus")
    return megabytes(RESULTS / corpus / "staged/sections.parquet") if corpus else 0


def files_mb(wildcards):
    return megabytes(*(PLAN.paper_files(wildcards.corpus) or [Path(papers_folder(wildcards))]))


def checkpoint_mb(wildcards):
    return megabytes(folder) if (folder := checkpoint_of(wildcards)) else 0
