"""Decide for which kinds of query a search index may use its learned reranker, and not rank by text alone.

A query gives a paper, alone or with a sentence. The reranker learns from enumerations, which are runs of
citation markers such as "[3, 7]". When an index is built, it is compared with the text ranking on each kind
of query, and the outcome is stored in the index.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from citelens.text.months import UNKNOWN

if TYPE_CHECKING:  # Every command loads this module, so it must be quick to import.
    from citelens.similarity.learned.cocitation_stats import Cocitations

PAPER = "paper"
PAPER_AND_SENTENCE = "paper and sentence"
KINDS = (PAPER, PAPER_AND_SENTENCE)
MIN_ENUMERATIONS = 1000
MIN_CITING_PAPERS = 150
UNTESTED_FACTOR = 5  # An index that holds no comparison has shown nothing, so it needs this many times more.
UNTESTED_MAX_UNDATED = 0.05  # the share of its papers that may lack a date


def has_enough_data(n_enumerations: float, n_citing_papers: float) -> bool:
    """Return whether a corpus has enough citations both to train a reranker and to test it."""
    return n_enumerations >= MIN_ENUMERATIONS and n_citing_papers >= MIN_CITING_PAPERS


def kinds_won(comparison: dict[str, Any]) -> set[str]:
    """Return the kinds of query on which the reranker beat the text ranking."""
    return {kind for kind, result in comparison["kinds"].items() if result["use_reranker"]}


def kinds_trusted_untested(cocitations: "Cocitations", months: np.ndarray) -> set[str]:
    """Return the kinds of query for the reranker of an older index, which was stored without a comparison.

    Such a reranker took ages from unknown months, so its corpus must be dated as well as large.
    """
    papers_per_enumeration = np.diff(cocitations.groups["enumeration"].members.indptr)
    n_enumerations = np.sum(papers_per_enumeration > 1)
    n_citing_papers = cocitations.groups["paper"].members.shape[0]
    is_large = has_enough_data(n_enumerations / UNTESTED_FACTOR, n_citing_papers / UNTESTED_FACTOR)
    if is_large and np.mean(months == UNKNOWN) <= UNTESTED_MAX_UNDATED:
        return set(KINDS)
    return set()
