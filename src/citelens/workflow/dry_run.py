"""Sum up the jobs that a dry run lists, and estimate what they cost.

The estimate scales the costs that were measured on 9,268 full texts (docs/performance.md) by the number of
papers. It is good to a factor of about three, and takes no account of what the cache will spare.
"""

import json
import math
import re
from collections import Counter
from pathlib import Path

from citelens.config.corpora import Source
from citelens.config.root import Config
from citelens.corpus.source_files import list_sources
from citelens.plugins import load_methods
from citelens.workflow.stages import STAGES

# These are each stage's CPU-seconds for 1,000 papers under the `laptop` preset. `train` is without encoders.
STAGE_SECONDS = {"parse": 40, "train": 20, "embed": 150, "index": 55}
SMALL_ENCODER = "google/bert_uncased_L-2_H-128_A-2"
SMALL_ENCODER_SECONDS = 37  # CPU-seconds for one neural forecaster, one seed and 1,000 papers
LARGE_ENCODER_HOURS = 0.055  # H100-hours for the same, with bert-base and the published settings
CRAWL_HOURS = 1.2  # for 1,000 papers, at the services' rate limits
JOB_START_SECONDS = 2
BYTES_PER_EXPORTED_RECORD = 3000
_EXPORT_SUFFIXES = {".bib", ".ris", ".csv", ".tsv", ".xlsx", ".json", ".nbib", ".ciw", ".sqlite"}
# Until one of these checkpoints has run, Snakemake cannot list the jobs of the stage that follows it.
_STAGE_AFTER_CHECKPOINT = {"make_subsets": "train", "draw_queries": "embed"}
_STAGE_OF_RULE = {rule: stage for stage, rules in STAGES.items() for rule in rules}
_JOB = re.compile(r"(?:local)?(?:rule|checkpoint) (\w+):")


class DryRun:
    """The jobs of a dry run, which `read_line` counts while it passes Snakemake's output on."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._jobs: Counter[str] = Counter()

    def read_line(self, line: str) -> None:
        """Print a line of Snakemake's output, and count it if it announces a job."""
        print(line, end="")
        if job := _JOB.fullmatch(line.rstrip()):
            self._jobs[job[1]] += 1

    def summary(self) -> list[str]:
        """Return sentences on the jobs and their cost, or none if there is no job."""
        jobs = {rule: count for rule, count in self._jobs.items() if rule not in (*STAGES, "all")}
        if not jobs:
            return []
        stages = {_STAGE_OF_RULE.get(rule) for rule in jobs}
        hidden = set()
        if not self._jobs.keys().isdisjoint({"all", "report", "train", "embed"}):
            hidden = {stage for rule, stage in _STAGE_AFTER_CHECKPOINT.items() if rule in jobs} - stages
        named = ", ".join(stage for stage in STAGES if stage in stages | hidden)
        lines = [
            f"Nothing was run. {sum(jobs.values())} jobs would run" + (f", in: {named}." if named else ".")
        ]
        if hidden:
            lines.append("More jobs are planned once the papers are read. The estimate includes them.")
        return lines + self._cost(stages | hidden, sum(jobs.values()), "fetch_papers" in jobs)

    def _cost(self, stages: set[str | None], n_jobs: int, downloads: bool) -> list[str]:
        """Return the estimate for the corpora's papers, or for 1,000 if a crawl has yet to list them."""
        counts = [_count_papers(self._config.results, *corpus) for corpus in self._config.corpora.items()]
        n_papers = sum(filter(None, counts)) if all(counts) else None
        thousands = (n_papers or 1000) / 1000
        seconds = thousands * sum(STAGE_SECONDS.get(stage or "", 0) for stage in stages)
        gpu_hours = 0.0
        if "train" in stages:
            n_small, n_large = self._count_encoder_runs()
            seconds += thousands * n_small * SMALL_ENCODER_SECONDS
            gpu_hours = thousands * n_large * LARGE_ENCODER_HOURS
        if n_papers:
            seconds += n_jobs * JOB_START_SECONDS
        costs = [f"{math.ceil(seconds / 60):,} CPU-minutes" if seconds > 60 else "1 CPU-minute"]
        if gpu_hours:
            costs.append(f"{gpu_hours:,.1f} hours of an H100 GPU")
        if downloads:
            costs.append(f"{thousands * CRAWL_HOURS:,.1f} hours of downloading")
        scope = f"about {n_papers:,} papers" if n_papers else "every 1,000 papers"
        return [f"A rough estimate for {scope}: {', '.join(costs)}."]

    def _count_encoder_runs(self) -> tuple[int, int]:
        """Return how many pairs of a forecaster and a seed fine-tune the small encoder, and a larger one."""
        methods = load_methods(self._config)
        checkpoints = [methods.forecasters[name].settings.get("checkpoint") for name in methods.reported]
        n_small = checkpoints.count(SMALL_ENCODER)
        n_seeds = len(self._config.forecast.seeds)
        return n_small * n_seeds, (len(list(filter(None, checkpoints))) - n_small) * n_seeds


def _count_papers(results: Path, name: str, source: Source) -> int | None:
    """Return roughly how many papers the corpus has, or None for a crawl that has not listed them yet."""
    if source.synthetic:
        return source.synthetic.papers
    if source.paths:
        return sum(map(_records_in, list_sources(source.paths, results).values()))
    summary = results / name / "corpus/summary.json"
    return json.loads(summary.read_bytes())["papers"] if summary.exists() else None


def _records_in(file: Path) -> int:
    """Return roughly how many papers a file holds."""
    if file.suffix.lower() == ".jsonl":
        with file.open("rb") as lines:
            return sum(1 for _ in lines)
    if file.suffix.lower() in _EXPORT_SUFFIXES or file.name.lower().startswith("savedrecs"):
        return math.ceil(file.stat().st_size / BYTES_PER_EXPORTED_RECORD)
    return 1
