"""What the report says of the plug-ins' leak checks. A check that finds a leak stops the run before this."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from citelens.config.methods import Method

_NOTES = {
    "passed": "{} passed the leak check: its answers stay the same when what it may not know is taken out.",
    "undecided": "{} could not be checked for leaks, since two runs with one seed give different answers.",
}


def leak_check_notes(methods: Mapping[str, Method[Any]], folder: Path) -> list[str]:
    """Return a sentence for each method whose verdict is in the folder's `leak_checks/`."""
    return [
        _NOTES[json.loads((folder / "leak_checks" / f"{name}.json").read_text())["verdict"]].format(name)
        for name, method in methods.items()
        if method.entry.check_leaks
    ]
