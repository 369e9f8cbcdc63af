"""Train the reranker on a task's exercises, and answer its queries."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from citelens.similarity.learned.cocitation_stats import CocitationStats
from citelens.similarity.learned.contrastive import ContrastiveTrainer
from citelens.similarity.learned.facet_encoder import FacetEncoder, Profiles
from citelens.similarity.learned.features import query_batch_size, retrieve_candidates, stack_features
from citelens.similarity.learned.network import forward
from citelens.similarity.learned.paper_features import PaperFeatures, cites_matrix
from citelens.similarity.learned.training_queries import FOLDS, ask, training_queries
from citelens.similarity.task import Task

ANSWER_FOLDS = 5 * FOLDS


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
