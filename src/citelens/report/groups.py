"""Sort a table's methods into groups by where they come from, and within each group by their score."""

from collections.abc import Mapping
from typing import Any

from citelens.config.methods import Entry, Method
from citelens.report.tables import Record

PUBLISHED, BASELINES, OURS, PLUGINS = GROUPS = (
    "The study's methods",
    "Plain baselines",
    "Methods of citelens",
    "Your methods",
)


def group_of(entry: Entry) -> str:
    """Return the group of a method's registry entry."""
    if entry.published:
        return PUBLISHED
    if entry.baseline:
        return BASELINES
    return PLUGINS if entry.check_leaks else OURS  # Only plug-ins are checked for leaks during a run.


def grouped(
    records: list[Record], methods: Mapping[str, Method[Any]], metric: str
) -> list[tuple[str, Record]]:
    """Return each record with its group, in the order of the groups, and the best of each group first."""
    pairs = [(group_of(methods[record["method"]].entry), record) for record in records]
    return sorted(pairs, key=lambda pair: (GROUPS.index(pair[0]), -pair[1][metric]))
