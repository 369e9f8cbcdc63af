"""Rank a task's queries, score the rankings, and choose settings on development queries."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from citelens.config.grid import write_choice
from citelens.corpus.view import Corpus
from citelens.io.progress import track
from citelens.similarity.rankers import RANKERS, RankerInputs, Scorer
from citelens.similarity.task import Task

TOP, GROUPS = 100, 512
QUERIES_AT_ONCE = 1024
_DISCOUNTS = 1 / np.log2(np.arange(TOP) + 2)


def top_papers(scorer: Scorer, queries: pd.DataFrame) -> list[np.ndarray]:
    """The given and the citing paper are no candidates. Of equal scores, the older paper comes first."""
    rankings = []
    for start in range(0, len(queries), QUERIES_AT_ONCE):
        part = queries[start : start + QUERIES_AT_ONCE]
        scores, citing = scorer(part), part.citing.to_numpy()
        (inside,) = np.nonzero(citing < scores.shape[1])
        scores[np.arange(len(part)), part.given] = scores[inside, citing[inside]] = -np.inf
        for own, floor in zip(scores, _floors(scores), strict=True):
            (best,) = (own >= floor).nonzero()
            rankings.append(best[(-own[best]).argsort(kind="stable")[:TOP]])
    return rankings


def _floors(scores: np.ndarray) -> np.ndarray:
    """For each query, a score that at least TOP papers reach, and few more: from the maxima of groups."""
    lowest, size = np.finfo(scores.dtype).min, scores.shape[1] // GROUPS
    if not size:
        return np.full(len(scores), lowest)
    maxima = scores[:, : size * GROUPS].reshape(len(scores), size, GROUPS).max(1)
    return np.maximum(np.partition(maxima, -TOP)[:, -TOP], lowest)


def ndcg(rankings: Iterable[Sequence[Any]], answers: Iterable[Sequence[Any]]) -> np.ndarray:
    """Per query, with binary gains."""
    return np.array(
        [
            _DISCOUNTS[: len(ranked)] @ np.isin(ranked, hidden) / _DISCOUNTS[: len(hidden)].sum()
            for ranked, hidden in zip(rankings, answers, strict=True)
        ]
    )


def rank(task: Task, ranker: str, means: RankerInputs, split: str) -> list[Any]:
    return top_papers(RANKERS[ranker](task, means), task.queries[task.queries.split == split])


def tune(
    task: Task,
    queries: pd.DataFrame,
    ranker: str,
    points: list[dict[str, Any]],
    means: RankerInputs,
    out: Path,
) -> None:
    answers = queries.hidden[queries.split == "dev"]
    rankings = (rank(task, ranker, means._replace(settings=point), "dev") for point in points)
    scores = [float(ndcg(ranked, answers).mean()) for ranked in track(rankings, "grid points", len(points))]
    write_choice(out, points, scores)


def write_rankings(
    task: Task, queries: pd.DataFrame, ranker: str, means: RankerInputs, corpus_folder: Path, out: Path
) -> None:
    test, paper_ids = queries[queries.split == "test"], Corpus.open(corpus_folder).papers.paper_id.to_numpy()
    columns = {
        "protocol": test.task,
        "citing_id": paper_ids[test.citing],
        "context": test.context,
        "heading": test.heading,
        "given_id": paper_ids[test.given],
        "hidden_ids": [paper_ids[rows] for rows in test.hidden],
        "method": ranker,
        "ranked_ids": [paper_ids[rows] for rows in rank(task, ranker, means, "test")],
    }
    pd.DataFrame(columns).to_parquet(out, index=False)
