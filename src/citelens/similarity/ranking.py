"""Run a ranker on co-citation queries, score its rankings by nDCG, and choose its hyperparameters.

A query is a sentence of the paper `citing` that cites several papers side by side. The first is `given`, and
the ranker must find the others, which are `hidden`. A `Task` holds what a ranker may learn from, and the
queries without their answers. Papers are named by their row numbers in the corpus, with the oldest first.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from citelens.config.grid import write_choice
from citelens.config.methods import Method
from citelens.corpus.view import Corpus
from citelens.io.progress import log, track
from citelens.similarity.rankers import NoSentenceEncoderError, RankerInputs, Scorer
from citelens.similarity.registry import Ranker
from citelens.similarity.task import Task

RANKING_LENGTH = 100  # A ranking lists this many papers, and nDCG is cut off there.
# `_score_thresholds` splits the papers into this many groups. It must be at least RANKING_LENGTH.
GROUPS = 512
QUERIES_AT_ONCE = 1024  # This bounds the memory of a [query, paper] array of scores.
_DISCOUNTS = 1 / np.log2(np.arange(RANKING_LENGTH) + 2)


def top_papers(scorer: Scorer, queries: pd.DataFrame) -> list[np.ndarray]:
    """Return the rows of each query's RANKING_LENGTH best papers, the best first.

    The given paper and the citing paper are no candidates. Of equal scores, the older paper comes first.
    """
    rankings = []
    for start in range(0, len(queries), QUERIES_AT_ONCE):
        batch = queries[start : start + QUERIES_AT_ONCE]
        scores = np.asarray(scorer(batch))  # [query, paper]
        scores = scores.astype(np.result_type(scores, np.float32), copy=False)  # A ranker may give counts.
        scores[np.arange(len(batch)), batch.given] = -np.inf
        citing = batch.citing.to_numpy()
        (in_corpus,) = np.nonzero(citing < scores.shape[1])  # A citing paper may be later than all others.
        scores[in_corpus, citing[in_corpus]] = -np.inf
        for query_scores, threshold in zip(scores, _score_thresholds(scores), strict=True):
            (candidates,) = (query_scores >= threshold).nonzero()
            order = (-query_scores[candidates]).argsort(kind="stable")
            rankings.append(candidates[order[:RANKING_LENGTH]])
    return rankings


def _score_thresholds(scores: np.ndarray) -> np.ndarray:
    """Return for each query a score that at least RANKING_LENGTH papers reach, and few more.

    Only those papers need sorting. The score is the one at that rank among the groups' maxima. It is always
    finite, which keeps excluded papers out.
    """
    lowest = np.finfo(scores.dtype).min
    group_size = scores.shape[1] // GROUPS
    if not group_size:
        return np.full(len(scores), lowest)
    maxima = scores[:, : group_size * GROUPS].reshape(len(scores), group_size, GROUPS).max(1)
    return np.maximum(np.partition(maxima, -RANKING_LENGTH)[:, -RANKING_LENGTH], lowest)


def ndcg(rankings: Iterable[Sequence[Any]], answers: Iterable[Sequence[Any]]) -> np.ndarray:
    """Return each query's nDCG, with a gain of 1 for each ranked paper that is among its answers."""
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
    answers = queries.hidden[queries.split == "dev"]
    points = list(ranker.points.values())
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
    """Fit the ranker, and write a Parquet table of each test query with its answers and its ranking.

    `queries` are the task's queries with their answers. The table names papers by their ids. It has no rows
    if the ranker needs the sentence encoder and the run has none.
    """
    test = queries[queries.split == "test"]
    try:
        rankings = rank(task, ranker, inputs, "test")
    except NoSentenceEncoderError as error:
        log.warning("%s is left out. %s", ranker.name, error)
        test, rankings = test[:0], []
    paper_ids = Corpus.open(corpus_folder).papers.paper_id.to_numpy()
    columns = {
        "protocol": test.task,
        "citing_id": paper_ids[test.citing],
        "context": test.context,
        "heading": test.heading,
        "given_id": paper_ids[test.given],
        "hidden_ids": [paper_ids[rows] for rows in test.hidden],
        "method": ranker.name,
        "ranked_ids": [paper_ids[rows] for rows in rankings],
    }
    pd.DataFrame(columns).to_parquet(out, index=False)
