"""Rank a task's queries, score the rankings, and choose settings on development queries."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from citelens.config.grid import write_choice
from citelens.config.methods import Method
from citelens.corpus.view import Corpus
from citelens.io.progress import track
from citelens.similarity.rankers import RankerInputs, Scorer
from citelens.similarity.registry import Ranker
from citelens.similarity.task import Task

TOP, GROUPS = 100, 512
QUERIES_AT_ONCE = 1024
_DISCOUNTS = 1 / np.log2(np.arange(TOP) + 2)


def top_papers(scorer: Scorer, queries: pd.DataFrame) -> list[np.ndarray]:
    """The given and the citing paper are no candidates. Of equal scores, the older paper comes first."""
    rankings = []
    for start in range(0, len(queries), QUERIES_AT_ONCE):
        part = queries[start : start + QUERIES_AT_ONCE]
        scores, citing = np.asarray(scorer(part)), part.citing.to_numpy()
        scores = scores.astype(np.result_type(scores, np.float32), copy=False)  # A ranker may give counts.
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


def rank(task: Task, ranker: Method[Ranker], inputs: RankerInputs, split: str) -> list[Any]:
    """Fit the ranker, and return its top papers for each query of the split "dev" or "test"."""
    return top_papers(ranker.entry.fit(task, inputs), task.queries[task.queries.split == split])


def tune(task: Task, queries: pd.DataFrame, ranker: Method[Ranker], inputs: RankerInputs, out: Path) -> None:
    """Score each point of the ranker's grid on the development queries, and write which is best."""
    answers, points = queries.hidden[queries.split == "dev"], list(ranker.points.values())
    scores = []
    for point in track(points, "grid points", len(points)):
        rankings = rank(task, ranker, inputs._replace(settings=ranker.fixed_settings | point), "dev")
        scores.append(float(ndcg(rankings, answers).mean()))
    write_choice(out, points, scores)


def write_rankings(
    task: Task,
    queries: pd.DataFrame,
    ranker: Method[Ranker],
    inputs: RankerInputs,
    corpus_folder: Path,
    out: Path,
) -> None:
    test, paper_ids = queries[queries.split == "test"], Corpus.open(corpus_folder).papers.paper_id.to_numpy()
    columns = {
        "protocol": test.task,
        "citing_id": paper_ids[test.citing],
        "context": test.context,
        "heading": test.heading,
        "given_id": paper_ids[test.given],
        "hidden_ids": [paper_ids[rows] for rows in test.hidden],
        "method": ranker.name,
        "ranked_ids": [paper_ids[rows] for rows in rank(task, ranker, inputs, "test")],
    }
    pd.DataFrame(columns).to_parquet(out, index=False)
