"""For which kinds of query a search index may use its reranker."""

from typing import Any

import numpy as np

from citelens.text.months import UNKNOWN

PAPER, PAPER_AND_SENTENCE, SENTENCE = KINDS = ("paper", "paper and sentence", "sentence")
MIN_ENUMERATIONS, MIN_CITING_PAPERS = 1000, 150
# An index that holds no comparison has shown nothing, so it needs more.
UNTESTED_FACTOR, UNTESTED_MAX_UNDATED = 5, 0.05


def is_enough(n_enumerations: float, n_citing_papers: float) -> bool:
    """Return whether a corpus has the evidence both to train a reranker and to test it."""
    return n_enumerations >= MIN_ENUMERATIONS and n_citing_papers >= MIN_CITING_PAPERS


def kinds_won(comparison: dict[str, Any]) -> set[str]:
    """Return the kinds of query on which the reranker beat the text ranking."""
    return {kind for kind, result in comparison["kinds"].items() if result["use_reranker"]}


def kinds_trusted_untested(evidence: dict[str, Any], months: np.ndarray) -> set[str]:
    """Return the kinds of query for the reranker of an index that was stored without a comparison.

    Such a reranker took ages from unknown months, so its corpus must be dated as well as large.
    """
    n_enumerations = np.sum(np.diff(evidence["enumeration"].indptr) > 1)
    is_large = is_enough(n_enumerations / UNTESTED_FACTOR, evidence["paper"].shape[0] / UNTESTED_FACTOR)
    if is_large and np.mean(months == UNKNOWN) <= UNTESTED_MAX_UNDATED:
        return set(KINDS)
    return set()
