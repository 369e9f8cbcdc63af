"""The report's table of the time and memory that each method took.

Snakemake writes a benchmark file (.tsv) for each job. Beside it the job saves a ledger (.json) of the work
that it found in a cache, with what that work cost when it was done. The table adds the two.
"""

from datetime import timedelta
from pathlib import Path

import pandas as pd

from citelens.io.costs import Cost, reused_cost, total
from citelens.report.tables import Table

# Glob patterns for the benchmark files of one method's jobs. The braces take the method's name.
_FORECASTER_JOBS = ("backtest/{}/*/*.tsv", "try_point/{}/*.tsv", "fuse/{}/*/*.tsv", "freeze_features/{}.tsv")
_RANKER_JOBS = ("rank/*/{}.tsv", "tune_ranker/*/{}.tsv")
# Glob patterns for the benchmark files of the work that several methods use.
_SHARED_JOBS = {
    "parsing and linking": ["read_papers.tsv", "link_papers.tsv"],
    "tokens, terms and words": ["tokenize/*.tsv", "hash_papers.tsv", "index_words.tsv"],
    "word vectors": ["train_word_vectors/*.tsv"],
    "facet classifiers": ["learn_facets/*.tsv"],
    "learned facets": ["learn_profiles/*.tsv"],
}


def cost_table(benchmarks: Path, forecasters: list[str], rankers: list[str], display_name: str) -> Table:
    """Return a row for each method and each kind of shared work, from one corpus's benchmark folder."""
    jobs = {f"forecast: {name}": [job.format(name) for job in _FORECASTER_JOBS] for name in forecasters}
    jobs |= {f"co-citation: {name}": [job.format(name) for job in _RANKER_JOBS] for name in rankers}
    jobs |= {f"shared: {name}": patterns for name, patterns in _SHARED_JOBS.items()}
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
