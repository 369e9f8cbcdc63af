"""Rank a task's queries, score the rankings, and choose settings on development queries."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from citelens.corpus.view import Corpus
from citelens.facets.rankers import RANKERS, Means, Scorer
from citelens.facets.task import Task
from citelens.grid import write_choice
from citelens.progress import track

TOP = 100
QUERIES_AT_ONCE = 1024
_DISCOUNTS = 1 / np.log2(np.arange(TOP) + 2)


def top_papers(scorer: Scorer, queries: pd.DataFrame) -> list[np.ndarray]:
    """The given and the citing paper are no candidates. Of equal scores, the older paper comes first."""
    rankings = []
    for start in range(0, len(queries), QUERIES_AT_ONCE):
        part = queries[start : start + QUERIES_AT_ONCE]
        for scores, given, citing in zip(scorer(part), part.given, part.citing, strict=True):
            cut = max(0, len(scores) - TOP - 2)
            best = np.flatnonzero(scores >= np.partition(scores, cut)[cut])
            best = best[(best != given) & (best != citing)]
            rankings.append(best[np.argsort(-scores[best], kind="stable")[:TOP]])
    return rankings


def ndcg(rankings: Iterable[Sequence[Any]], answers: Iterable[Sequence[Any]]) -> np.ndarray:
    """Per query, with binary gains."""
    return np.array(
        [
            _DISCOUNTS[: len(ranked)] @ np.isin(ranked, hidden) / _DISCOUNTS[: len(hidden)].sum()
            for ranked, hidden in zip(rankings, answers, strict=True)
        ]
    )


def rank(task: Task, ranker: str, means: Means, split: str) -> list[Any]:
    return top_papers(RANKERS[ranker](task, means), task.queries[task.queries.split == split])


def tune(
    task: Task, queries: pd.DataFrame, ranker: str, points: list[dict[str, Any]], means: Means, out: Path
) -> None:
    answers = queries.hidden[queries.split == "dev"]
    rankings = (rank(task, ranker, means._replace(settings=point), "dev") for point in points)
    scores = [float(ndcg(ranked, answers).mean()) for ranked in track(rankings, "grid points", len(points))]
    write_choice(out, points, scores)


def write_rankings(
    task: Task, queries: pd.DataFrame, ranker: str, means: Means, corpus_folder: Path, out: Path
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
