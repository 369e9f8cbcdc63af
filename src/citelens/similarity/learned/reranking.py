"""Train the reranker on a task's exercises, and answer its queries."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import torch

from citelens.io.progress import track
from citelens.similarity.learned.cocitation_stats import CocitationStats
from citelens.similarity.learned.contrastive import ContrastiveTrainer
from citelens.similarity.learned.facet_encoder import FacetEncoder, Profiles
from citelens.similarity.learned.features import query_batch_size, retrieve_candidates, stack_features
from citelens.similarity.learned.network import WIDTHS, forward
from citelens.similarity.learned.paper_features import PaperFeatures, cites_matrix
from citelens.similarity.learned.training_queries import FOLDS, ask, training_queries
from citelens.similarity.task import Task

HARD, EASY = 40, 24  # candidates of an exercise: the answers and likeliest others; a sample of the rest
EPOCHS, BATCH, RATE = 8, 32, 5e-3
ANSWER_FOLDS = 5 * FOLDS


def _thin(features: np.ndarray, answers: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """With the log of how many candidates each of those kept stands for."""
    order = np.argsort(-(features[..., 0] + 99.0 * answers), axis=1, kind="stable")
    kept = np.hstack([order[:, :HARD], random.permuted(order[:, HARD:], axis=1)[:, :EASY]])
    weights = np.where(np.arange(kept.shape[1]) < HARD, 1, max(1, (order.shape[1] - HARD) / EASY))
    rows = np.arange(len(kept))[:, None]
    return [
        np.ascontiguousarray(features[rows, kept]),
        answers[rows, kept],
        np.log(weights, dtype=np.float32),
    ]


def _standardization(sample: np.ndarray) -> list[np.ndarray]:
    """Return each feature's mean and scale. One that never varied taught nothing, so its scale is 0."""
    known = np.ma.masked_invalid(sample, copy=False)
    mean, deviation = known.mean(0).filled(0), known.std(0).filled(0)
    return [mean, np.where(deviation > 0, 1 / (deviation + 0.02), 0)]


def train_network(batches: Iterable[tuple[np.ndarray, np.ndarray]], seed: int) -> list[np.ndarray]:
    """A listwise softmax: each answer against the candidates that are none. Without exercises, no layers."""
    random = np.random.default_rng(seed)
    parts = [
        _thin(features[start : start + BATCH], answers[start : start + BATCH], random)
        for features, answers in batches
        for start in range(0, len(answers), BATCH)
    ]
    if not parts:
        return []
    sample = np.vstack([np.vstack(parts[i][0]) for i in random.permutation(len(parts))[:160]], dtype=float)
    start = _standardization(sample)
    for inputs, outputs in pairwise([sample.shape[1], *WIDTHS]):
        start += [random.normal(0, inputs**-0.5, (inputs, outputs)), np.zeros(outputs)]
    layers = [torch.tensor(own, dtype=torch.float32, requires_grad=i > 1) for i, own in enumerate(start)]
    order = np.concatenate([random.permutation(len(parts)) for _ in range(max(EPOCHS, 200 // len(parts)))])
    optimizer = torch.optim.AdamW(layers[2:], RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, len(order), pct_start=0.15)
    for index in track(order, "reranker steps", len(order)):
        features, answers, stand_for = map(torch.from_numpy, parts[index])
        scores = forward(layers, features.float())
        rest = (scores + stand_for - 1e4 * answers).logsumexp(1, keepdim=True)
        losses = torch.nn.functional.softplus(rest - scores) * answers / answers.sum(1, keepdim=True)
        optimizer.zero_grad()
        (losses.sum() / BATCH).backward()
        optimizer.step()
        schedule.step()
    return [layer.detach().numpy() for layer in layers]


class Reranker:
    """`taught` is what `teach` gives. With `ahead`, it is for queries from after the task's papers."""

    def __init__(self, task: Task, taught: dict[str, Any], ahead: bool, seed: int) -> None:
        self._n, self.reader = task.n_papers, FacetEncoder.from_contents(taught)
        cites = cites_matrix(pd.concat([task.links, task.mentions[["citing", "cited"]]]), self._n, self._n)
        self.paper_features = PaperFeatures.of(
            Profiles._make(map(taught.get, Profiles._fields)), cites, task.authors, task.months
        )
        self.cocitation_stats, self.papers = CocitationStats(task, self.reader), self.paper_features.turned()
        contrast = ContrastiveTrainer(taught["topics"], task.training_pairs, self.reader, seed)
        self.training_queries = partial(
            training_queries,
            task,
            self.paper_features,
            self.reader,
            self.cocitation_stats,
            contrast,
            ahead,
            seed,
        )

    def candidates(
        self, queries: pd.DataFrame
    ) -> Iterator[tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]]:
        """Some places among the queries, with their candidates and those candidates' features.

        A query hears no evidence from its own citing paper, nor from the others of that paper's fold.
        """
        folds = np.where(queries.citing < self._n, queries.citing % ANSWER_FOLDS, -1)
        for fold in np.unique(folds):
            evidence = self.cocitation_stats.compute(np.arange(self._n) % ANSWER_FOLDS != fold)
            (members,) = np.nonzero(folds == fold)
            for own in np.split(members, range(0, len(members), query_batch_size(self._n))[1:]):
                asked = ask(queries.iloc[own], self.paper_features, self.reader)
                yield own, *retrieve_candidates(asked, self.papers, evidence, self.reader, self._n)

    def scores(self, layers: list[np.ndarray], queries: pd.DataFrame) -> np.ndarray:
        scores = np.full((len(queries), self._n), -1e9, np.float32)
        for own, rows, features in self.candidates(queries):
            scores[own[:, None], rows] = forward(layers, stack_features(features))
        return scores
