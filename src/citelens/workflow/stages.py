"""The workflow's stages, and how `citelens run` turns a forced stage into forced rules."""

from collections.abc import Iterable

from citelens.config.root import Config

# Each stage is a target without work of its own. These are the rules that forcing it runs again.
STAGES = {
    "crawl": [
        "generate_demo",
        "fetch_papers",
        "fetch_field",
        "fetch_citations",
        "fetch_wikipedia",
        "fetch_labels",
    ],
    "parse": ["read_papers", "link_papers"],
    "subsets": ["make_subsets"],
    "train": ["try_point", "backtest", "fuse"],
    "eccp": ["draw_queries"],
    "embed": ["train_word_vectors", "learn_facets", "learn_profiles", "tune_ranker", "rank"],
    "index": ["train_encoder", "train_current", "encode_papers", "build_index"],
    "report": ["write_report"],
}
EVERY_RULE = "*"  # in the config's `recompute`


def rules_of(names: Iterable[str]) -> list[str]:
    """Return the names with each stage replaced by its rules."""
    return [rule for name in names for rule in STAGES.get(name, [name])]


def rules_to_force(names: Iterable[str], config: Config) -> list[str]:
    """Return what to give Snakemake's `--forcerun` for these stages, rules and files."""
    rules = rules_of(names)
    if not (config.facets.wikipedia_words and config.corpora_of("eccp")):
        # Snakemake would take this rule for a target, since it has no wildcards.
        return [rule for rule in rules if rule != "fetch_wikipedia"]
    return rules


def plain_force_advice(targets: Iterable[str]) -> str | None:
    """Return how to force these targets with plain Snakemake, if any of them is a stage."""
    stage = next((target for target in targets if target in STAGES), None)
    if stage is None:
        return None
    rules = " ".join(rule for rule in STAGES[stage] if rule != "fetch_wikipedia")
    return (
        f"Forcing the target '{stage}' would recompute nothing. Use `citelens run -- {stage} --force`, "
        f"or `snakemake {stage} --forcerun {rules} --config recompute={stage}`."
    )
