"""A clock, and a row of the table."""

import time
from collections.abc import Callable
from typing import Any


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def row(work: str, ours: float, theirs: float, quality: str, amount: float = 0, unit: str = "s") -> None:
    """The times are seconds. With an amount, they are shown as rates."""
    shown = [f"{amount / own if amount else own:.3g} {unit}" for own in (ours, theirs)]
    print(f"| {work} | {' | '.join(shown)} | {theirs / ours:.1f}x | {quality} |", flush=True)
