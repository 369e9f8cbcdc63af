"""Each stage's time and peak memory on generated corpora of several sizes.

python -m benchmarks.scale FOLDER [--papers 10000 100000] [-- SNAKEMAKE ARGUMENTS]

Each kind of job runs once, on one thread: the laptop preset with one protocol and no grids, and with the word
vectors' text capped. Of the neural methods, only the tokens are made. The search index trains a reranker.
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
BESIDES = {  # the rules that forcing a stage leaves alone
    "train": ["tokenize", "hash_papers", "collect_predictions"],
    "embed": ["index_words", "collect_rankings"],
}


def run(root: Path, papers: int, arguments: list[str]) -> None:
    folder = root / "papers"
    if not (folder / "papers.jsonl").exists():
        folder.mkdir(parents=True, exist_ok=True)
        generate(papers, folder / ".partial")
        (folder / ".partial").rename(folder / "papers.jsonl")
    (root / "config.yaml").write_text(yaml.safe_dump(CONFIG))
    tokens = f"papers/forecast/tokens/{Plan(compose(folder, None, [])).checkpoint('bert_first')}"
    command = [Path(sys.executable).with_name("citelens"), "run", folder, "--out", root / "results", "--"]
    settings = ["--configfile", root / "config.yaml", *arguments]
    subprocess.run([*command, "all", *settings], check=True)
    subprocess.run([*command, tokens, *settings, "--config", "forecast={methods: bert_first}"], check=True)


def costs(root: Path) -> pd.DataFrame:
    """By rule, then by stage. A job's log ends with what it used."""
    jobs = []
    for log in (root / "results/logs").rglob("*.log"):
        rule = next(
            part for part in log.relative_to(root / "results/logs").with_suffix("").parts if part != "papers"
        )
        for seconds, memory in re.findall(r"used ([\d.]+) CPU-seconds and at most (\d+) MB", log.read_text()):
            jobs.append((rule, float(seconds), int(memory)))
    table, rows = pd.DataFrame(jobs, columns=["rule", "seconds", "memory"]), {}
    for stage, listed in STAGES.items():
        if not (rules := [rule for rule in listed + BESIDES.get(stage, []) if rule in set(table.rule)]):
            continue
        parts = {f"`{rule}`": [rule] for rule in rules if len(rules) > 1}
        for name, own in ({f"**{stage}**": rules} | parts).items():
            found = table[table.rule.isin(own)]
            rows[name] = found.seconds.sum(), found.memory.max()
    return pd.DataFrame(rows, ["seconds", "memory"]).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--papers", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--only-table", action="store_true", help="of an earlier run")
    cut = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    given = parser.parse_args(sys.argv[1:cut])
    show_on_terminal()
    for papers in given.papers * (not given.only_table):
        run(given.folder / str(papers), papers, sys.argv[cut + 1 :])
    tables = [costs(given.folder / str(papers)) for papers in given.papers]
    header = [f"{kind}, {papers:,}" for kind in ("CPU-seconds", "MB") for papers in given.papers]
    print(f"| Stage | {' | '.join(header)} | Growth in time |\n|---|{'---:|' * (len(header) + 1)}")
    for name in tables[0].index:
        cells = [f"{table[kind][name]:,.0f}" for kind in ("seconds", "memory") for table in tables]
        print(f"| {name} | {' | '.join(cells)} | {tables[-1].seconds[name] / tables[0].seconds[name]:.1f}x |")


main()
