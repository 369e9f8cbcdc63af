"""Measure each workflow stage's time and peak memory on generated corpora of several sizes.

python -m benchmarks.scale FOLDER [--papers 10000 100000] [-- SNAKEMAKE ARGUMENTS]

Each kind of job runs once, on one thread. The settings are the laptop preset's, with one set of ranking
queries, no grid searches, and a cap on the word vectors' text. For the neural forecasters, the papers are
only tokenised. The search index trains a reranker.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml

from benchmarks.generated import generate
from citelens.io.progress import show_on_terminal
from citelens.workflow.launch import compose
from citelens.workflow.plan import Plan
from citelens.workflow.stages import STAGES

# One value for each of LINE's hyperparameters leaves no grid to search.
ONE_POINT = {"order": 2, "hops": 1, "samples": 15}
CONFIG = {
    "forecast": {"methods": ["tfidf", "fused"]},
    "facets": {
        "protocols": "later",
        "rankers": ["fasttext", "facet_line", "tfidf", "cocitation", "facet_learned"],
        "word_vectors": {"max_words": 2_000_000},
        "facet_line": ONE_POINT | {"start_norm": 1},
    },
}
# These rules count towards a stage too. `STAGES` lists only those that forcing the stage reruns.
OTHER_RULES = {
    "train": ["tokenize", "hash_papers", "collect_predictions"],
    "embed": ["index_words", "collect_rankings"],
}


def run(root: Path, papers: int, arguments: list[str]) -> None:
    """Generate a corpus of this many papers in `root`, unless it is there, and run the workflow on it."""
    folder = root / "papers"
    if not (folder / "papers.jsonl").exists():
        folder.mkdir(parents=True, exist_ok=True)
        generate(papers, folder / ".partial")
        (folder / ".partial").rename(folder / "papers.jsonl")
    (root / "config.yaml").write_text(yaml.safe_dump(CONFIG))
    # The laptop preset's encoder is the one whose tokens are timed.
    tokens = f"papers/forecast/tokens/{Plan(compose(folder, None, [])).checkpoint('bert_first')}"
    command = [Path(sys.executable).with_name("citelens"), "run", folder, "--out", root / "results", "--"]
    settings = ["--configfile", root / "config.yaml", *arguments]
    subprocess.run([*command, "all", *settings], check=True)
    subprocess.run([*command, tokens, *settings, "--config", "forecast={methods: bert_first}"], check=True)


def job_costs(logs: Path) -> pd.DataFrame:
    """Return each job's rule, CPU-seconds and peak memory in MB, from the last line of its log."""
    jobs = []
    for log in logs.rglob("*.log"):
        # A log's path begins with its rule's name, after that of the corpus, which is "papers".
        rule = next(part for part in log.relative_to(logs).with_suffix("").parts if part != "papers")
        for seconds, memory in re.findall(r"used ([\d.]+) CPU-seconds and at most (\d+) MB", log.read_text()):
            jobs.append((rule, float(seconds), int(memory)))
    return pd.DataFrame(jobs, columns=["rule", "seconds", "memory"])


def stage_costs(root: Path) -> pd.DataFrame:
    """Return the total CPU-seconds and the peak memory of each stage, and of each rule within it."""
    jobs = job_costs(root / "results/logs")
    rules_by_label = {}
    for stage, forced_rules in STAGES.items():
        rules = [rule for rule in forced_rules + OTHER_RULES.get(stage, []) if rule in set(jobs.rule)]
        if rules:
            rules_by_label[f"**{stage}**"] = rules
        if len(rules) > 1:
            rules_by_label |= {f"`{rule}`": [rule] for rule in rules}
    rows = {}
    for label, rules in rules_by_label.items():
        selected = jobs[jobs.rule.isin(rules)]
        rows[label] = selected.seconds.sum(), selected.memory.max()
    return pd.DataFrame(rows, ["seconds", "memory"]).T


def main() -> None:
    """Run the workflow at each size, and print the costs as a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--papers", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--only-table", action="store_true", help="print the table of an earlier run")
    separator = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments = parser.parse_args(sys.argv[1:separator])
    show_on_terminal()
    if not arguments.only_table:
        for papers in arguments.papers:
            run(arguments.folder / str(papers), papers, sys.argv[separator + 1 :])
    tables = [stage_costs(arguments.folder / str(papers)) for papers in arguments.papers]
    header = [f"{kind}, {papers:,}" for kind in ("CPU-seconds", "MB") for papers in arguments.papers]
    print(f"| Stage | {' | '.join(header)} | Growth in time |\n|---|{'---:|' * (len(header) + 1)}")
    for name in tables[0].index:
        cells = [f"{table[kind][name]:,.0f}" for kind in ("seconds", "memory") for table in tables]
        print(f"| {name} | {' | '.join(cells)} | {tables[-1].seconds[name] / tables[0].seconds[name]:.1f}x |")


main()
