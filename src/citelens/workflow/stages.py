"""The stage targets, and the rules that do each stage's work."""

import shutil
from pathlib import Path
from typing import Any

STAGES = {
    "crawl": ["generate_demo", "fetch_papers", "fetch_citations", "fetch_wikipedia", "fetch_labels"],
    "parse": ["read_papers", "link_papers"],
    "subsets": ["make_subsets"],
    "train": ["try_point", "backtest", "fuse"],
    "eccp": ["draw_queries"],
    "embed": ["train_word_vectors", "learn_facets", "learn_profiles", "tune_ranker", "rank"],
    "index": ["train_encoder", "train_current", "build_index"],
    "report": ["write_report"],
}


def pass_on_force(workflow: Any, stage: str) -> None:
    """A stage target has no work of its own, so forcing it must force its rules.

    Snakemake knows what is forced only while it builds the DAG, so the target's input function calls this.
    """
    forced = workflow.dag.forcerules
    if any(rule.name == stage for rule in forced):
        forced.update(rule for rule in workflow.rules if rule.name in STAGES.get(stage, ()))


def forget_if_forced(workflow: Any, corpora: list[Path]) -> None:
    """Forced training must not find its months already kept."""
    if any(rule.name in STAGES["train"] for rule in workflow.dag.forcerules):
        for folder in corpora:
            shutil.rmtree(folder / "kept/forecasts", ignore_errors=True)
            for state in (folder / "forecast").rglob("*.resume"):
                state.unlink()
