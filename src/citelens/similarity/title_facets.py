"""Learn from titles such as "METHOD for OBJECTIVE" which words describe which facet."""

from collections.abc import Sequence

import numpy as np

_OBJECTIVE = 0
_METHOD = 1
# A title reads "METHOD for OBJECTIVE" or "OBJECTIVE with METHOD". This is the facet of its first half.
_FACET_BEFORE = {"for": _METHOD} | dict.fromkeys(["with", "via", "using", "by", "through"], _OBJECTIVE)


def title_halves(words: Sequence[str] | np.ndarray) -> dict[int, slice]:
    """Return which of a title's lower-case words name the objective and the method, if its form tells.

    A title is split at its first "for", or else at its first other connective, but not at its start.
    """
    connectives = [
        (word != "for", position)
        for position, word in enumerate(words)
        if word in _FACET_BEFORE and position > 0
    ]
    if not connectives:
        return {}
    _, position = min(connectives)
    first_facet = _FACET_BEFORE[words[position]]
    return {first_facet: slice(position), 1 - first_facet: slice(position + 1, None)}


def facet_affinity(counts: np.ndarray) -> np.ndarray:
    """Return how surely each word describes each facet, as [facet, word].

    `counts` is [objective or method, word]: in how many titles' halves the word stands. Every word suits a
    result, so that facet's row is all ones.
    """
    totals = counts.sum(0)
    smoothed_share = (counts + 0.5) / (totals + 1)
    confidence = np.sqrt((totals + 0.02) / (totals + 2))
    return np.vstack([smoothed_share**2 * confidence, np.ones_like(totals)])
