"""Turn the `snakemake` object that a rule's script is given into the package's own objects.

A rule's params only tell Snakemake when to rerun the job. The job reads its settings from the validated
config.
"""

from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from citelens.config.crawl import Crawl
from citelens.config.forecast import Forecast
from citelens.config.grid import Hyperparameters, read_choice
from citelens.config.methods import Method
from citelens.config.root import Config, validate
from citelens.io.cache import Cache
from citelens.plugins import Forecaster, Ranker, load_methods
from citelens.workflow.stages import EVERY_RULE, rules_of

if TYPE_CHECKING:
    from citelens.forecast.job import BacktestJob
    from citelens.similarity.rankers import RankerInputs


def run_config(snakemake: Any) -> Config:
    """Return the run's validated config."""
    return validate(snakemake.config)


def crawl_settings(snakemake: Any) -> tuple[Crawl, Path]:
    """Return the `crawl` settings and the folder of the downloads."""
    config = run_config(snakemake)
    return config.crawl, config.crawl.cache or config.results / "downloads"


def job_cache(snakemake: Any) -> Cache:
    """Return the corpus's cache, which a job of a forced rule bypasses.

    The cache is no output of any rule, or Snakemake would delete it before each rerun.
    """
    config = run_config(snakemake)
    # A workflow that imports this one puts a prefix before each rule's name.
    is_forced = EVERY_RULE in config.recompute or any(
        f"_{snakemake.rule}".endswith(f"_{rule}") for rule in rules_of(config.recompute)
    )
    return Cache(config.results / snakemake.wildcards.corpus / "kept" / "cache", bypass=is_forced)


def forecast_config(snakemake: Any) -> Forecast:
    """Return the `forecast` settings. A job that holds a GPU must use it, so `auto` becomes `cuda`."""
    config = run_config(snakemake).forecast
    if config.hardware.device == "auto" and snakemake.resources.get("gpu"):
        return config.model_copy(update={"hardware": config.hardware.model_copy(update={"device": "cuda"})})
    return config


def job_forecaster(snakemake: Any, name: str | None = None) -> Method[Forecaster]:
    """Return the forecaster of this name, or else the one that the job's wildcard names."""
    return load_methods(run_config(snakemake)).forecasters[name or snakemake.wildcards.method]


def backtest_job(snakemake: Any, inputs: SimpleNamespace, months: slice | str, out: Path) -> "BacktestJob":
    """Return the forecasting job for a slice of the subsets, one month as YYYY-MM, or "all"."""
    from citelens.forecast.job import BacktestJob  # Scripts that need no pandas import this module too.
    from citelens.forecast.subsets import read_subsets
    from citelens.text.months import format_month

    method, subsets, params = job_forecaster(snakemake), read_subsets(inputs.subsets), snakemake.params
    if isinstance(months, slice):
        chosen = subsets[months]
    else:
        chosen = [subset for subset in subsets if months in ("all", format_month(subset.month))]
    return BacktestJob(
        method=method,
        point=read_choice(inputs.grid) if params.point is None else params.point,
        seed=params.seed,
        subsets=chosen,
        config=forecast_config(snakemake),
        corpus_folder=inputs.papers.parent,
        prepared=inputs.prepared or None,
        checkpoint=inputs.checkpoint or None,
        base_runs=inputs.base_runs,
        development=subsets[0],
        cache=job_cache(snakemake),
        state_file=out.with_suffix(".resume"),
        keep_state=params.get("keep_state", False),
    )


def job_ranker(snakemake: Any, inputs: SimpleNamespace) -> tuple[Method[Ranker], "RankerInputs"]:
    """Return the job's ranker, and its inputs with the point of its grid that was chosen, if one was."""
    from citelens.embedding.papers import load_paper_vectors
    from citelens.similarity.rankers import RankerInputs

    method = load_methods(run_config(snakemake)).rankers[snakemake.wildcards.ranker]
    point: Hyperparameters = (
        read_choice(inputs.grid) if getattr(inputs, "grid", None) else method.only_point or {}
    )
    settings = method.fixed_settings | point
    sentence_vectors = load_paper_vectors(inputs.sentence_vectors) if inputs.sentence_vectors else None
    seed = snakemake.params.seed
    return method, RankerInputs(settings, inputs.vectors or None, seed, snakemake.threads, sentence_vectors)
