"""The stage targets, and the rules that do each stage's work."""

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
        forced.update(rule for rule in workflow.rules if rule.name in STAGES[stage])
