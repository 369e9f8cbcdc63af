"""Compare each stage's results with its known ones, and record them again once a version is raised.

results.json holds, for each key of `VERSIONS`, the summaries of the stage's outputs and the version at which
they were recorded. `make known-results` writes it, and refuses a change that no raised version explains.

Results also change when the test's inputs do: the demo's settings, the fake services or the sample papers.
No version should be raised for that. Delete those stages' entries from results.json, and record again.
"""

import json
import re
from pathlib import Path

from known.summaries import agree

KNOWN_RESULTS = Path(__file__).with_name("results.json")
RECORD = "`make known-results`"


def check(results, stages, versions, file=KNOWN_RESULTS, record=False):
    """Return a message for each problem. With `record`, update the file if no change is unexplained.

    `results` maps each stage's name to its outputs' summaries, and `stages` maps it to its `Stage`.
    """
    known = json.loads(file.read_text())
    changed = {
        name: _changed_outputs(results[name], known[name]["outputs"], stages[name].outputs)
        for name in stages
        if name in known
    }
    raised = {name for name in changed if versions[name] > known[name]["version"]}
    explained = {name for name in stages if raised & {name, *upstream(name, stages)}}
    unexplained = [name for name, outputs in changed.items() if outputs and name not in explained]
    problems = [
        f"The results of {name} changed ({', '.join(changed[name])}), but its version did not. "
        f'If that is intended, raise VERSIONS["{name}"] in src/citelens/io/versions.py, and run {RECORD}.'
        for name in unexplained
        if upstream(name, stages).isdisjoint(unexplained)  # Only the first stage that changed is blamed.
    ]
    problems += [
        f"The version of {name} was lowered. Old results would pass for new ones, so raise it instead."
        for name in changed
        if versions[name] < known[name]["version"]
    ]
    if problems:
        return problems
    if not record:
        # Until a raised version is recorded, it would excuse every later change too.
        outdated = [name for name in stages if name in raised or name not in known]
        return [
            f"{name} has no known results at version {versions[name]}. Run {RECORD}." for name in outdated
        ]
    entries = {name: {"version": versions[name], "outputs": results[name]} for name in stages}
    # The other entries stay as they are, so that changes within the tolerance cannot add up.
    entries |= {name: known[name] for name in changed if name not in explained}
    file.write_text(_format(entries))
    return []


def upstream(name, stages):
    """Return the names of all stages that this one depends on, directly or through others."""
    return {found for parent in stages[name].needs for found in (parent, *upstream(parent, stages))}


def _changed_outputs(summaries, known, outputs):
    """Return the names of the outputs that differ, or that only one side has."""
    shared = summaries.keys() & known.keys()
    same = {name for name in shared if agree(summaries[name], known[name], outputs[name].tolerance)}
    return sorted((summaries.keys() | known.keys()) - same)


def _format(entries):
    """Return the entries as JSON with one line for each summary."""
    text = json.dumps(entries, indent=2)
    return re.sub(r'\{\s+"digest"[^}]*\}', lambda summary: json.dumps(json.loads(summary[0])), text) + "\n"
