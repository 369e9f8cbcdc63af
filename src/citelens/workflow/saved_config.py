"""Continue with the settings that made a corpus, so that an update needs no options and repeats no work."""

from pathlib import Path
from typing import Any

from citelens.config.crawl import CONFIGS
from citelens.config.root import Config
from citelens.workflow.launch import compose, read_config

_FOR_ONE_RUN = ("corpora", "recompute", "replace_corpus")  # These keys are not carried over.


def _saved_config(results: Path, corpus: str) -> dict[str, Any]:
    """Return the config of the last run that included the corpus, or {} if none is saved."""
    files = sorted((results / CONFIGS).glob("*.yaml"), key=lambda file: file.stat().st_mtime_ns, reverse=True)
    return next((config for config in map(read_config, files) if corpus in config.get("corpora", {})), {})


def continue_config(
    results: Path, corpus: str, source: dict[str, Any], overrides: list[dict[str, Any]]
) -> Config:
    """Return the config for one corpus with this entry, and with the other settings of its last run."""
    kept = {key: value for key, value in _saved_config(results, corpus).items() if key not in _FOR_ONE_RUN}
    layers = [kept, {"corpora": {corpus: source}}, *overrides, {"results": results}]
    return compose(None, None if kept else "laptop", layers)
