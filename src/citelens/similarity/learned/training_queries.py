"""Turn a corpus's enumerations into training queries for the reranker, without leaking their answers.

An enumeration is a run of citation markers, such as "[3, 7, 9]". Its first paper is given, with the citing
sentence (the "context") and its heading, and the others are the answers. The enumerations are divided into
splits, and a split's features come only from citing papers outside it.

A paper is named by its row number in the corpus, where the oldest come first. A month is an integer.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from citelens.corpus.period import last_regular_month
from citelens.io.progress import track
from citelens.similarity.learned.cocitation_stats import CocitationStats
from citelens.similarity.learned.contrastive import ContrastiveTrainer
from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.similarity.learned.paper_features import NO_PAPER, PaperFeatures
from citelens.similarity.learned.query_batch import QueryBatch, query_batch_size
from citelens.similarity.learned.retrieval import retrieve_candidates, stack_features
from citelens.similarity.task import Task
from citelens.text.matrices import incidence

N_FOLDS = 8  # It must be even, since each two splits share their facet vectors.
N_PERIODS = 8  # It must be even too.
PERIOD_MONTHS = 6
MAX_QUERIES = 24_000  # More enumerations are subsampled to about this many.
MIN_TEMPORAL_QUERIES = 500  # With fewer in the last periods, folds are used in their place.
CONTRASTIVE_STEPS = 250  # at most, each time that the facet vectors are trained anew
# Users also ask with no given paper, no sentence or no heading, so these shares of the queries lack them.
SHARE_WITHOUT_PAPER = 0.08
SHARE_WITHOUT_CONTEXT = 0.05  # These lack the heading too.
SHARE_WITHOUT_HEADING = 0.1


class Split(NamedTuple):
    """Some enumerations to ask as queries, and what may be known in answering them."""

    use_citing: np.ndarray  # [paper]: a mask of the papers whose citations may be used
    n_known: int  # Only this many of the first papers are candidates.
    enumerations: pd.DataFrame  # citing, context, heading, listed (the rows of the cited papers)


def training_queries(
    task: Task,
    papers: PaperFeatures,
    encoder: FacetEncoder,
    cocitation_stats: CocitationStats,
    facet_trainer: ContrastiveTrainer,
    for_later_queries: bool,
    seed: int,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield batches of [query, candidate, feature] features with a [query, candidate] mask of the answers.

    With `for_later_queries`, the reranker will be asked from after the task's last paper, so the splits go
    by time if there are enough. A query none of whose answers was retrieved is left out.
    """
    is_training_paper = ~np.isin(np.arange(task.n_papers), task.queries.citing)
    splits = list(temporal_splits(task, is_training_paper)) if for_later_queries else []
    if _n_enumerations(splits) < MIN_TEMPORAL_QUERIES:
        splits = list(fold_splits(task, is_training_paper))
    sampling_rate = min(1, MAX_QUERIES / max(1, _n_enumerations(splits)))
    papers = papers.with_references_of(is_training_paper)
    candidates = papers.transposed()
    random = np.random.default_rng(seed)
    batch_size = query_batch_size(task.n_papers)

    for index, split in enumerate(track(splits, "splits of training queries", len(splits))):
        if index % 2 == 0:
            # Facet vectors that had been trained on the answers would look better than they are. So they are
            # trained anew for each two splits, on the citing papers that both may use.
            use_citing = split.use_citing & splits[index + 1].use_citing
            facets = facet_trainer.facet_vectors(use_citing, CONTRASTIVE_STEPS)
            papers = papers._replace(facets=facets)
            candidates = candidates._replace(facets=facets)
        cocitations = cocitation_stats.compute(split.use_citing)
        sampled = split.enumerations[random.random(len(split.enumerations)) < sampling_rate]
        queries = _as_queries(sampled, task.months, random)
        for start in range(0, len(queries), batch_size):
            table = queries[start : start + batch_size]
            batch = QueryBatch.from_table(table, papers, encoder)
            rows, features = retrieve_candidates(batch, candidates, cocitations, encoder, split.n_known)
            is_answer = _answer_mask(table.listed, rows, task.n_papers)
            has_answer = is_answer.any(1)
            yield stack_features(features)[has_answer], is_answer[has_answer]


def fold_splits(task: Task, is_training_paper: np.ndarray) -> Iterator[Split]:
    """Yield cross-validation splits, in which each fold of citing papers is answered from the others."""
    folds = np.arange(task.n_papers) % N_FOLDS
    for fold in range(N_FOLDS):
        enumerations = task.training_pairs[folds[task.training_pairs.citing] == fold]
        yield Split(is_training_paper & (folds != fold), task.n_papers, enumerations)


def temporal_splits(task: Task, is_training_paper: np.ndarray) -> Iterator[Split]:
    """Yield splits in which each of the corpus's last periods is answered from what came before it.

    The periods overlap by half, unless the dates are too coarse. A corpus with one date gives no splits.
    """
    dates = np.unique(task.months[task.months <= last_regular_month(task.months)])
    if len(dates) <= 1:
        return
    step = max(PERIOD_MONTHS // 2, int(np.median(np.diff(dates))))
    span = max(PERIOD_MONTHS, step)
    citing_months = task.months[task.training_pairs.citing]
    for cutoff in dates[-1] - span - step * np.arange(N_PERIODS):
        is_known = task.months <= cutoff
        n_known = int(is_known.sum())
        enumerations = task.training_pairs[(citing_months > cutoff) & (citing_months <= cutoff + span)]
        yield Split(is_training_paper & is_known, n_known, _among_first_papers(enumerations, n_known))


def _among_first_papers(enumerations: pd.DataFrame, n_papers: int) -> pd.DataFrame:
    """Cut the enumerations down to the first `n_papers` papers, and keep those that still list several."""
    enumerations = enumerations.assign(listed=enumerations.listed.map(lambda rows: rows[rows < n_papers]))
    return enumerations[enumerations.listed.map(len) > 1]


def _n_enumerations(splits: list[Split]) -> int:
    return sum(len(split.enumerations) for split in splits)


def _as_queries(enumerations: pd.DataFrame, months: np.ndarray, random: np.random.Generator) -> pd.DataFrame:
    """Give each enumeration's first paper, and blank the paper, context or heading of a few at random."""
    draws = random.random(len(enumerations))
    first_listed = np.array([rows[0] for rows in enumerations.listed], int)
    return enumerations.assign(
        month=months[enumerations.citing],
        given=np.where(draws < SHARE_WITHOUT_PAPER, NO_PAPER, first_listed),
        context=enumerations.context.where(draws < 1 - SHARE_WITHOUT_CONTEXT, ""),
        heading=enumerations.heading.where(draws < 1 - SHARE_WITHOUT_CONTEXT - SHARE_WITHOUT_HEADING, ""),
    )


def _answer_mask(listed: pd.Series, candidate_rows: np.ndarray, n_papers: int) -> np.ndarray:
    """Return whether each [query, candidate] paper is among those that the query's enumeration lists."""
    query_ids = np.repeat(np.arange(len(listed)), listed.map(len))
    is_listed = incidence(query_ids, np.concatenate(listed.tolist()), (len(listed), n_papers))
    return np.take_along_axis(is_listed.toarray() > 0, candidate_rows, 1)
