"""Rank the works that a draft might lack, by a small network whose scores are probabilities.

The network gives the odds that a work is missing from each of a few sentences. Their sum is the odds that it
is missing at all, and the sentence with the highest is where it belongs. One network serves drafts, and
another typed sentences. benchmarks/fit_suggest.py fitted both on the arxiv-ml corpus, which is the collection
of github.com/jd-coderepos/sota by Jennifer D'Souza and colleagues (CC BY-SA 4.0).
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from citelens.corpus.schema import Row
from citelens.query.suggestions.already_cited import same_works
from citelens.query.suggestions.drafts import Draft
from citelens.query.suggestions.features import Candidates
from citelens.query.suggestions.works import Works
from citelens.similarity.learned.network import forward

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
MIN_SCORE = 0.02  # A work with a lower probability is not suggested.
CHECKED_AT_ONCE = 32  # This many candidates at a time are compared with the draft's references.


class Suggestion(NamedTuple):
    """One work that a draft seems to lack."""

    work: int
    score: float
    sentence: int  # the position in the draft of the sentence where it belongs
    candidate: int  # its position among the candidates


def rank(
    works: Works, draft: Draft, candidates: Candidates, top: int, min_score: float = MIN_SCORE
) -> list[Suggestion]:
    """Return the likeliest candidates, without those that the draft cites, and with each work only once."""
    logits = forward(_layers("context" if draft.is_context else "draft"), candidates.stacked())
    odds = np.exp(logits.astype(float)).sum(1)
    scores = odds / (1 + odds)
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= min_score)]
    suggestions: list[Suggestion] = []
    known: list[Row] = [*draft.references, draft.itself] if draft.itself else list(draft.references)
    for start in range(0, len(order), CHECKED_AT_ONCE):
        batch = order[start : start + CHECKED_AT_ONCE]
        described = works.describe(candidates.works[batch])
        is_known = same_works(described, known).any(1)
        is_copy = np.tril(same_works(described, described), -1).any(1)  # The index may hold two spellings.
        for candidate in batch[~is_known & ~is_copy].tolist():
            sentence = int(candidates.places[candidate, logits[candidate].argmax()])
            work = int(candidates.works[candidate])
            suggestions.append(Suggestion(work, float(scores[candidate]), sentence, candidate))
        if len(suggestions) >= top:
            break
        known += described
    return suggestions[:top]


@cache
def _layers(network: str) -> list[np.ndarray]:
    with np.load(WEIGHTS_FILE) as arrays:
        return [arrays[name] for name in sorted(arrays) if name.startswith(network)]
