"""Assemble the `reranked` ranker for one task: its features, its training queries and its scores.

A `Task` is the part of a corpus that a ranker may learn from, with queries. A query asks which papers a
citing paper lists beside a given one. The ranker retrieves a few hundred candidates for it, and a small
network scores them. A paper is named by its row number in the corpus. Typical use:

    reranker = Reranker(task, fit_facet_encoder(task, heading_table, seed), False, seed)
    layers = train_network(reranker.training_queries(), seed)
    scores = reranker.scores(layers, task.queries)
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from citelens.similarity.learned.cocitation_stats import CocitationStats
from citelens.similarity.learned.contrastive import ContrastiveTrainer
from citelens.similarity.learned.facet_encoder import FacetEncoder, Profiles
from citelens.similarity.learned.network import forward
from citelens.similarity.learned.paper_features import PaperFeatures, centred_meaning, cites_matrix
from citelens.similarity.learned.query_batch import QueryBatch, query_batch_size
from citelens.similarity.learned.retrieval import retrieve_candidates, stack_features
from citelens.similarity.learned.signals import Features
from citelens.similarity.learned.training_queries import N_FOLDS, training_queries
from citelens.similarity.task import Task

SCORING_FOLDS = 5 * N_FOLDS  # These folds are smaller than in training, so fewer citing papers are left out.
NOT_RETRIEVED = -1e9  # the score of a paper that is no candidate
_NO_FOLD = -1  # the fold of a citing paper that comes after the task's papers


class Reranker:
    """Everything that the `reranked` ranker needs for one task, apart from its network's weights."""

    def __init__(
        self,
        task: Task,
        fitted: dict[str, Any],
        for_later_queries: bool,
        seed: int,
        sentence_vectors: np.ndarray | None = None,
    ) -> None:
        """Prepare the features. `fitted` is what `fit_facet_encoder` returns for this task.

        `for_later_queries` says that the queries will come from after the task's last paper.
        `sentence_vectors` are the sentence encoder's vectors of the corpus's papers, if there are any.
        """
        self._task = task
        self._for_later_queries = for_later_queries
        self._seed = seed
        self.encoder = FacetEncoder.from_contents(fitted)
        profiles = Profiles._make(fitted[field] for field in Profiles._fields)
        links = pd.concat([task.links, task.mentions[["citing", "cited"]]])
        cites = cites_matrix(links, task.n_papers, task.n_papers)
        meaning = None
        if sentence_vectors is not None:
            visible = sentence_vectors[: task.n_papers]
            meaning = centred_meaning(visible, visible)
        self.papers = PaperFeatures.build(profiles, cites, task.authors, task.months, meaning)
        self.transposed_papers = self.papers.transposed()
        self.cocitation_stats = CocitationStats(task, self.encoder)
        self._facet_trainer = ContrastiveTrainer(fitted["topics"], task.training_pairs, self.encoder, seed)

    def training_queries(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield batches of [query, candidate, feature] features with a [query, candidate] answer mask."""
        return training_queries(
            self._task,
            self.papers,
            self.encoder,
            self.cocitation_stats,
            self._facet_trainer,
            self._for_later_queries,
            self._seed,
        )

    def candidates(self, queries: pd.DataFrame) -> Iterator[tuple[np.ndarray, np.ndarray, Features]]:
        """Yield batches of positions in `queries`, their [query, candidate] paper rows, and the features.

        A query's co-citation statistics leave out its citing paper, with the others of that paper's fold.
        """
        n_papers = self._task.n_papers
        batch_size = query_batch_size(n_papers)
        folds = np.where(queries.citing < n_papers, queries.citing % SCORING_FOLDS, _NO_FOLD)
        for fold in np.unique(folds):
            cocitations = self.cocitation_stats.compute(np.arange(n_papers) % SCORING_FOLDS != fold)
            in_fold = np.flatnonzero(folds == fold)
            for start in range(0, len(in_fold), batch_size):
                positions = in_fold[start : start + batch_size]
                batch = QueryBatch.from_table(queries.iloc[positions], self.papers, self.encoder)
                rows, features = retrieve_candidates(
                    batch, self.transposed_papers, cocitations, self.encoder, n_papers
                )
                yield positions, rows, features

    def scores(self, layers: list[np.ndarray], queries: pd.DataFrame) -> np.ndarray:
        """Return [query, paper] scores from the network whose trained arrays are `layers`."""
        scores = np.full((len(queries), self._task.n_papers), NOT_RETRIEVED, np.float32)
        for positions, rows, features in self.candidates(queries):
            scores[positions[:, None], rows] = forward(layers, stack_features(features))
        return scores
