"""The report's notes on the leak checks of plug-in methods.

A leak check runs a method again without the data that it may not know, such as later papers, and compares its
answers. A check that finds a leak stops the run before the report, so that verdict has no note.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from citelens.config.methods import Method

_NOTE_BY_VERDICT = {
    "passed": "{} passed the leak check: its answers stay the same when what it may not know is taken out.",
    "undecided": "{} could not be checked for leaks, since two runs with one seed give different answers.",
}


def leak_check_notes(methods: Mapping[str, Method[Any]], folder: Path) -> list[str]:
    """Return a sentence for each method that was checked, from its verdict in the folder's `leak_checks/`."""
    notes = []
    for name, method in methods.items():
        if method.entry.check_leaks:
            verdict = json.loads((folder / "leak_checks" / f"{name}.json").read_text())["verdict"]
            notes.append(_NOTE_BY_VERDICT[verdict].format(name))
    return notes
