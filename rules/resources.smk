"""Give the rules their threads, GPUs and conda environment, and the sizes that their memory and time follow.

`PLAN` holds the validated config. `workflow.non_local_exec` is true when the jobs go to a cluster.
"""

import os
from importlib.metadata import requires

from snakemake.utils import available_cpu_count

from citelens.config.embedding import DEFAULT_MODEL
from citelens.workflow.bundle import SOURCE, WORKFLOW
from citelens.workflow.gpus import gpu_partition, has_gpus
from citelens.workflow.resources import job_resources, megabytes

ENVIRONMENT = str(WORKFLOW / "envs/citelens.yaml")
# That environment takes the package and its list of dependencies from the running installation.
os.environ.update(CITELENS_SOURCE=str(SOURCE), CITELENS_REQUIREMENTS="\n".join(requires("citelens")))


def job_threads(wildcards):
    """Return the configured number of threads, but on this machine no more than it has cores."""
    if workflow.non_local_exec:
        return PLAN.config.threads
    return min(PLAN.config.threads, available_cpu_count())


def all_threads(wildcards):
    """Return all of this machine's cores, or on a cluster the configured number of threads."""
    return PLAN.config.threads if workflow.non_local_exec else available_cpu_count()


def gpus_of(wildcards):
    """Return how many GPUs a job of this forecaster asks for."""
    return PLAN.gpus(wildcards.method, workflow.non_local_exec)


def sentence_encoder_gpus(wildcards):
    """Return how many GPUs the sentence encoder asks for. The default is made for a CPU."""
    embedding = PLAN.config.embedding
    wants_gpu = embedding.device == "auto" and embedding.model not in (None, DEFAULT_MODEL)
    return int(wants_gpu and has_gpus(workflow.non_local_exec))


def gpu_resources(gpus):
    """Return the resources of a rule whose jobs each ask for `gpus(wildcards)` GPUs, with their partition."""
    preferred = (workflow.resource_settings.default_resources or {}).get("slurm_partition")

    def slurm_partition(wildcards):
        name = preferred and preferred.evaluate(wildcards).value
        return gpu_partition(name) if workflow.non_local_exec and gpus(wildcards) else name

    return {"gpu": gpus, "slurm_partition": slurm_partition}


def text_mb(wildcards):
    """Return the size of the corpus's compressed text, which is about 20 MB for 1,000 papers."""
    corpus = wildcards.get("corpus")
    return megabytes(RESULTS / corpus / "staged/sections.parquet") if corpus else 0


def files_mb(wildcards):
    """Return the size of the files that the corpus is parsed from."""
    return megabytes(*(PLAN.paper_files(wildcards.corpus) or map(Path, paper_sources(wildcards))))


def checkpoint_mb(wildcards):
    """Return the size of the forecaster's pretrained encoder, or 0 if it has none."""
    folder = checkpoint_of(wildcards)
    return megabytes(folder) if folder else 0
