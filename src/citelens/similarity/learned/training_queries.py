"""The reranker's exercises: enumerations, each answered from evidence that its citing paper is not in."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from citelens.corpus.period import last_regular_month
from citelens.io.progress import track
from citelens.similarity.learned.cocitation_stats import CocitationStats
from citelens.similarity.learned.contrastive import ContrastiveTrainer
from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.similarity.learned.features import (
    QueryBatch,
    query_batch_size,
    retrieve_candidates,
    stack_features,
)
from citelens.similarity.learned.paper_features import NO_PAPER, PaperFeatures, one_hot_rows
from citelens.similarity.task import Task
from citelens.text.matrices import incidence, scale_rows

FOLDS = 8
PERIODS, PERIOD_MONTHS = 8, 6
MAX_LESSONS, MIN_LESSONS = 24_000, 500
FACET_STEPS = 250
# People also ask with no given paper, or with no sentence.
WITHOUT_PAPER, WITHOUT_CONTEXT, WITHOUT_HEADING = 0.08, 0.05, 0.1


class Round(NamedTuple):
    heard: np.ndarray  # the citing papers whose evidence is used
    n_known: int  # the candidates are this many first papers
    training_pairs: pd.DataFrame


def ask(queries: pd.DataFrame, paper_features: PaperFeatures, reader: FacetEncoder) -> QueryBatch:
    """`queries` has given, citing, month, context and heading."""
    rows, citing, n_papers = queries.given.to_numpy(), queries.citing.to_numpy(), len(paper_features.months)
    under = reader.heading_facets(queries.heading)
    barred = one_hot_rows(np.where(citing < n_papers, citing, NO_PAPER), n_papers)
    contexts = reader.context_tfidf(queries.context)
    return QueryBatch(rows, paper_features.take(rows), contexts, under, queries.month.to_numpy(), barred)


def _across(task: Task, teachers: np.ndarray) -> Iterator[Round]:
    """For queries from the corpus's own time: each fold of citing papers is answered from the others."""
    folds = np.arange(task.n_papers) % FOLDS
    for fold in range(FOLDS):
        yield Round(
            teachers & (folds != fold),
            task.n_papers,
            task.training_pairs[folds[task.training_pairs.citing] == fold],
        )


def _ahead(task: Task, teachers: np.ndarray) -> Iterator[Round]:
    """For queries from after it: each of the last periods is answered from what came before. They overlap."""
    dates = np.unique(task.months[task.months <= last_regular_month(task.months)])
    months = task.months[task.training_pairs.citing]
    step = max(PERIOD_MONTHS // 2, int(np.median(np.diff(dates)))) if len(dates) > 1 else 0
    span = max(PERIOD_MONTHS, step)
    for cutoff in dates[-1] - span - step * np.arange(PERIODS) if step else ():
        n_known = int(np.sum(task.months <= cutoff))
        training_pairs = task.training_pairs[(months > cutoff) & (months <= cutoff + span)]
        training_pairs = training_pairs.assign(
            listed=training_pairs.listed.map(lambda rows, n=n_known: rows[rows < n])
        )
        yield Round(
            teachers & (task.months <= cutoff), n_known, training_pairs[training_pairs.listed.map(len) > 1]
        )


def training_queries(
    task: Task,
    paper_features: PaperFeatures,
    reader: FacetEncoder,
    cocitation_stats: CocitationStats,
    contrast: ContrastiveTrainer,
    ahead: bool,
    seed: int,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of [exercise, candidate, feature], and whether each candidate is an answer."""
    teachers = ~np.isin(np.arange(task.n_papers), task.queries.citing)
    rounds = list(_ahead(task, teachers)) if ahead else []
    if sum(len(own.training_pairs) for own in rounds) < MIN_LESSONS:
        rounds = list(_across(task, teachers))
    share = min(1, MAX_LESSONS / max(1, sum(len(own.training_pairs) for own in rounds)))
    paper_features = paper_features._replace(cites=scale_rows(paper_features.cites, teachers))
    paper_features.cites.eliminate_zeros()
    random, papers = np.random.default_rng(seed), paper_features.turned()
    size = query_batch_size(task.n_papers)
    for index, (heard, n_known, training_pairs) in enumerate(
        track(rounds, "rounds of exercises", len(rounds))
    ):
        if index % 2 == 0:  # Facets that had learned the answers would look better than they are.
            facets = contrast.facet_vectors(heard & rounds[index + 1].heard, FACET_STEPS)
            paper_features, papers = paper_features._replace(facets=facets), papers._replace(facets=facets)
        training_pairs, evidence = (
            training_pairs[random.random(len(training_pairs)) < share],
            cocitation_stats.compute(heard),
        )
        draws = random.random(len(training_pairs))
        training_pairs = training_pairs.assign(
            month=task.months[training_pairs.citing],
            given=np.where(
                draws < WITHOUT_PAPER, NO_PAPER, np.array([rows[0] for rows in training_pairs.listed], int)
            ),
            context=training_pairs.context.where(draws < 1 - WITHOUT_CONTEXT, ""),
            heading=training_pairs.heading.where(draws < 1 - WITHOUT_CONTEXT - WITHOUT_HEADING, ""),
        )
        for start in range(0, len(training_pairs), size):
            part = training_pairs[start : start + size]
            rows, features = retrieve_candidates(
                ask(part, paper_features, reader), papers, evidence, reader, n_known
            )
            owners = np.repeat(np.arange(len(part)), part.listed.map(len))
            listed = incidence(owners, np.concatenate(part.listed.tolist()), (len(part), task.n_papers))
            answers = np.take_along_axis(listed.toarray() > 0, rows, 1)
            yield stack_features(features)[answers.any(1)], answers[answers.any(1)]
