"""What each method cost, from the jobs' benchmark files and their ledgers of cached work."""

from datetime import timedelta
from pathlib import Path

import pandas as pd

from citelens.io.costs import Cost, reused_cost, total
from citelens.report.tables import Table

# The benchmark files of each study's own jobs, by method.
_FORECASTERS = ("backtest/{}/*/*.tsv", "try_point/{}/*.tsv", "fuse/{}/*/*.tsv", "freeze_features/{}.tsv")
_RANKERS = ("rank/*/{}.tsv", "tune_ranker/*/{}.tsv")
_SHARED = {
    "parsing and linking": ("read_papers.tsv", "link_papers.tsv"),
    "tokens, terms and words": ("tokenize/*.tsv", "hash_papers.tsv", "index_words.tsv"),
    "word vectors": ("train_word_vectors/*.tsv",),
    "facet classifiers": ("learn_facets/*.tsv",),
    "learned facets": ("learn_profiles/*.tsv",),
}


def costs(benchmarks: Path, methods: list[str], rankers: list[str], shown: str) -> Table:
    named = {f"forecast: {name}": [own.format(name) for own in _FORECASTERS] for name in methods}
    named |= {f"co-citation: {name}": [own.format(name) for own in _RANKERS] for name in rankers}
    named |= {f"shared: {name}": list(patterns) for name, patterns in _SHARED.items()}
    note = (
        "Times are summed over the jobs, which may have run side by side. Memory is the largest job's. "
        "Work that a job found in a cache counts at what it cost when it was done."
    )
    table = Table(
        f"Cost per method: {shown}", ["Work", "Jobs", "Time", "CPU time", "Memory, MB"], notes=[note]
    )
    for name, patterns in named.items():
        if files := [file for pattern in patterns for file in benchmarks.glob(pattern)]:
            jobs = pd.concat(pd.read_csv(file, sep="\t", na_values="-") for file in files).fillna(0)
            measured = Cost(jobs.s.sum(), jobs.cpu_time.sum(), jobs.max_rss.max())
            ledgers = filter(Path.exists, (file.with_suffix(".json") for file in files))
            cost = total([measured, reused_cost(ledgers)])
            times = (str(timedelta(seconds=round(seconds))) for seconds in (cost.seconds, cost.cpu_seconds))
            table.rows.append([name, str(len(jobs)), *times, f"{cost.peak_mb:,.0f}"])
    return table
