"""Check that a run will destroy nothing, after Snakemake has planned its jobs and before the first starts.

The results folder holds a folder for each corpus, and shared ones for the report, logs and downloads. A run
must not overwrite a user's file there, nor a corpus of the same name that came from another source.
"""

import sys
from pathlib import Path
from typing import Any

from citelens.config.root import RESERVED_NAMES
from citelens.errors import CitelensError
from citelens.workflow.bundle import WORKFLOW
from citelens.workflow.origins import origin_of, refuse_other_origin
from citelens.workflow.ownership import REPORT, matching_paths, refuse_foreign_files, write_record
from citelens.workflow.plan import Plan


def claim_results(workflow: Any, plan: Plan) -> None:
    """Exit if the run would replace a user's file or another source's corpus, or else record each source.

    `workflow` is Snakemake's object of that name, and `plan` holds the validated config.
    """
    config = plan.config
    wildcards = {
        "corpus": [*config.corpora],
        "checkpoint": [*plan.checkpoints],
        "labels": [*plan.downloaded_labels()],
    }
    try:
        paths = matching_paths(config.results, _shared_patterns(workflow, plan), wildcards)
        refuse_foreign_files(config.results, config.corpora, paths)
        origins = {name: origin_of(source, plan.paper_files(name)) for name, source in config.corpora.items()}
        if not config.replace_corpus:
            for name, origin in origins.items():
                refuse_other_origin(config.results / name, origin)
        for name, origin in origins.items():
            write_record(config.results / name, origin)
    except (CitelensError, OSError) as error:
        sys.exit(f"Error: {error}")


def _shared_patterns(workflow: Any, plan: Plan) -> list[str]:
    """List the patterns of what the rules write outside the corpora's folders, relative to the results.

    Jobs that follow a Snakemake checkpoint are not planned yet, so every rule counts that the config can
    lead to.
    """
    results = plan.config.results
    planned = {job.rule.name for job in workflow.dag.jobs}
    patterns = []
    for rule in workflow.rules:
        paths = [Path(str(file)) for file in (*rule.output, *rule.log, rule.benchmark) if file]
        names = [path.relative_to(results) for path in paths if path.is_relative_to(results)]
        if any(name.parts[0] == REPORT for name in names) and rule.name not in planned:
            continue
        if any(name.stem == "wikipedia" for name in names) and not plan.facets.wikipedia_words:
            continue
        if Path(rule.snakefile).is_relative_to(WORKFLOW):  # Skip the rules of a workflow that imports this.
            patterns += [str(name) for name in names if name.parts[0] in RESERVED_NAMES]
    return patterns
