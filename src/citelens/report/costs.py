"""The report's table of the time and memory that each method took.

Snakemake writes a benchmark file (.tsv) for each job. Beside it the job saves a ledger (.json) of the work
that it found in a cache, with what that work cost when it was done. The table adds the two.
"""

from collections.abc import Collection, Sequence
from datetime import timedelta
from pathlib import Path

import pandas as pd

from citelens.config.facets import DEV_TASK
from citelens.config.forecast import Forecast
from citelens.config.methods import Method
from citelens.forecast.job_names import backtest_jobs
from citelens.io.costs import Cost, reused_cost, total
from citelens.plugins import Forecaster, Ranker
from citelens.report.tables import Table

# Glob patterns for the benchmark files of the work that several methods use.
_SHARED_JOBS = {
    "parsing and linking": ["read_papers.tsv", "link_papers.tsv"],
    "tokens, terms and words": ["tokenize/*.tsv", "hash_papers.tsv", "index_words.tsv"],
    "word vectors": ["train_word_vectors/*.tsv"],
    "facet classifiers": ["learn_facets/*.tsv"],
    "sentence vectors": ["encode_papers.tsv"],
    "learned facets": ["learn_profiles/*.tsv"],
}


def forecaster_jobs(method: Method[Forecaster], config: Forecast, months: Sequence[str]) -> list[str]:
    """Return the benchmark files of the jobs that this config plans for a forecaster over these months."""
    jobs = [f"{method.entry.rule}/{job}" for job in backtest_jobs(method, config, months)]
    if method.is_tuned:
        jobs += [f"try_point/{method.name}/{point}" for point in method.points]
    if method.entry.inputs == "frozen":
        jobs.append(f"freeze_features/{method.name}")
    return [f"{job}.tsv" for job in jobs]


def ranker_jobs(method: Method[Ranker], protocols: Collection[str]) -> list[str]:
    """Return the benchmark files of the jobs that tune and test a ranker on these sets of test queries."""
    jobs = [f"rank/{protocol}/{method.name}" for protocol in protocols]
    if method.is_tuned:
        jobs += [f"tune_ranker/{DEV_TASK[protocol]}/{method.name}" for protocol in protocols]
    return [f"{job}.tsv" for job in jobs]


def cost_table(benchmarks: Path, method_jobs: dict[str, list[str]], display_name: str) -> Table:
    """Return a row for each method and each kind of shared work, from one corpus's benchmark folder.

    `method_jobs` names each method's row and its benchmark files. The folder may also hold the files of
    seeds, months and grid points that only an earlier config asked for, and those do not count.
    """
    jobs = method_jobs | {f"shared: {name}": patterns for name, patterns in _SHARED_JOBS.items()}
    rows = []
    for work, patterns in jobs.items():
        files = [file for pattern in patterns for file in benchmarks.glob(pattern)]
        if files:
            cost = _total_cost(files)
            times = [_format_duration(cost.seconds), _format_duration(cost.cpu_seconds)]
            rows.append([work, str(len(files)), *times, f"{cost.peak_mb:,.0f}"])
    note = (
        "Times are summed over the jobs, which may have run side by side. Memory is the largest job's. "
        "Work that a job found in a cache counts at what it cost when it was done."
    )
    header = ["Work", "Jobs", "Time", "CPU time", "Memory, MB"]
    return Table(f"Cost per method: {display_name}", header, rows, [note])


def _total_cost(benchmark_files: list[Path]) -> Cost:
    """Return what these jobs took themselves, plus the cost of the cached work that they reused."""
    jobs = pd.concat(pd.read_csv(file, sep="\t", na_values="-") for file in benchmark_files).fillna(0)
    measured = Cost(jobs.s.sum(), jobs.cpu_time.sum(), jobs.max_rss.max())
    ledgers = [file.with_suffix(".json") for file in benchmark_files]
    return total([measured, reused_cost(ledger for ledger in ledgers if ledger.exists())])


def _format_duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
