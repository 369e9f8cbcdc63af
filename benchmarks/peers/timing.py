"""Time a call, and print one comparison of citelens with a peer, which is another tool for the same work."""

import time
from collections.abc import Callable
from typing import Any


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """Call `work` with these arguments, and return the elapsed seconds and its result."""
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def row(work: str, ours: float, theirs: float, quality: str, amount: float = 0, unit: str = "s") -> None:
    """Print a Markdown table row with both times, how many times faster citelens is, and a note on quality.

    `ours` and `theirs` are seconds. With an `amount` of work, they are shown as rates in `unit`.
    """
    shown = []
    for seconds in (ours, theirs):
        value = amount / seconds if amount else seconds
        shown.append(f"{value:.3g} {unit}")
    print(f"| {work} | {' | '.join(shown)} | {theirs / ours:.1f}x | {quality} |", flush=True)
