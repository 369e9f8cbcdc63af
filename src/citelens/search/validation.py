"""Compare the reranker with the text ranking, on the enumerations of held-out citing papers."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from citelens.io.progress import log
from citelens.search.reranker_choice import PAPER, PAPER_AND_SENTENCE, SENTENCE, is_enough
from citelens.search.text_ranking import text_scores
from citelens.similarity.learned.cocitation_stats import Evidence
from citelens.similarity.learned.features import query_batch_size, retrieve_candidates, stack_features
from citelens.similarity.learned.network import forward
from citelens.similarity.learned.paper_features import NO_PAPER, one_hot_rows
from citelens.similarity.learned.recency import question_month, without_strays
from citelens.similarity.learned.reranking import Reranker
from citelens.similarity.learned.training_queries import ask
from citelens.similarity.ranking import ndcg
from citelens.similarity.task import Task
from citelens.text.matrices import scale_rows, top_k_columns
from citelens.text.months import UNKNOWN

HELD_OUT_SHARE, MAX_HELD_OUT_PAPERS = 0.2, 300  # of the papers that have an enumeration
MIN_QUERIES, MAX_QUERIES, MIN_ASKING_PAPERS = 100, 1000, 20
TOP = 10  # the ranks that count, as many as an answer shows
MARGIN = 0.01  # of nDCG, which the whole 95% interval of the reranker's gain must exceed


def held_out_queries(task: Task, seed: int) -> pd.DataFrame:
    """Draw queries with their `hidden` answers from the newest citing papers, or none if there are too few.

    They are asked in the month of a user's question. No paper is given twice, because users ask about any
    paper, and a ranking that only suits the much-cited ones must not win.
    """
    training_pairs, random = task.training_pairs, np.random.default_rng(seed)
    citing = training_pairs.citing.unique()
    months = pd.Series(without_strays(task.months)[citing])
    newness = months[months != UNKNOWN].rank(pct=True).reindex(months.index)
    newness = newness.fillna(pd.Series(random.random(len(citing))))  # an undated paper may stand anywhere
    count = min(MAX_HELD_OUT_PAPERS, int(HELD_OUT_SHARE * len(citing)))
    newest = citing[newness.nlargest(count).index]
    queries = (
        training_pairs[training_pairs.citing.isin(newest)]
        .assign(given=lambda table: table.listed)
        .explode("given")
    )
    queries = queries.sample(frac=1, random_state=seed).drop_duplicates("given")[:MAX_QUERIES]
    queries = queries.astype({"given": np.int64}).reset_index(drop=True)
    hidden = [listed[listed != given] for listed, given in zip(queries.listed, queries.given, strict=True)]
    queries = queries.assign(hidden=pd.Series(hidden, dtype=object), month=question_month(task.months))
    can_test = len(queries) >= MIN_QUERIES and queries.citing.nunique() >= MIN_ASKING_PAPERS
    return queries if can_test and is_enough(len(training_pairs), len(citing)) else queries[:0]


def compare(reranker: Reranker, layers: list[np.ndarray], queries: pd.DataFrame) -> dict[str, Any]:
    """Score both rankings on each kind of query, log the outcome, and return it as plain data."""
    evidence = reranker.cocitation_stats.compute(
        ~np.isin(np.arange(len(reranker.paper_features.months)), queries.citing)
    )
    queries = queries.assign(heading="")
    variants = {
        PAPER: queries.assign(context=""),
        PAPER_AND_SENTENCE: queries,
        SENTENCE: queries.assign(given=NO_PAPER, hidden=queries.listed),
    }
    kinds = {}
    for kind, variant in variants.items():
        kinds[kind] = result = paired_test(*_ndcgs(reranker, layers, evidence, variant), queries.citing)
        log.info(
            "Given a %s, nDCG@%d is %.3f reranked and %.3f by text; the gain is %.3f to %.3f. %s",
            *(kind, TOP, result["reranker"], result["text"], *result["gain_interval"]),
            "The reranker is used." if result["use_reranker"] else "Answers rank by text.",
        )
    return {"queries": len(queries), "citing_papers": queries.citing.nunique(), "kinds": kinds}


def paired_test(reranked: np.ndarray, by_text: np.ndarray, citing: pd.Series) -> dict[str, Any]:
    """Judge the queries' scores by a paired t-test, in which each citing paper counts once."""
    means = pd.DataFrame({"reranker": reranked, "text": by_text}).groupby(citing.to_numpy()).mean()
    gains = means.reranker - means.text
    spread = stats.t.ppf(0.975, len(gains) - 1) * gains.sem()
    low, high = float(gains.mean() - spread), float(gains.mean() + spread)
    return means.mean().to_dict() | {"gain_interval": [low, high], "use_reranker": low > MARGIN}


def _ndcgs(
    reranker: Reranker, layers: list[np.ndarray], evidence: Evidence, queries: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """Return each query's nDCG under the reranker and under the text ranking."""
    months, reader = without_strays(reranker.paper_features.months), reranker.reader
    # What the held-out papers cite holds the answers.
    cites = scale_rows(reranker.paper_features.cites, ~np.isin(np.arange(len(months)), queries.citing))
    cites.eliminate_zeros()
    paper_features = reranker.paper_features._replace(cites=cites, months=months)
    papers, size = (
        reranker.papers._replace(cites=cites.T.tocsr(), months=months),
        query_batch_size(len(months)),
    )
    reranked, by_text = [], []
    for start in range(0, len(queries), size):
        part = queries[start : start + size]
        asked = ask(part, paper_features, reader)
        rows, features = retrieve_candidates(asked, papers, evidence, reader, len(months))
        reranked += [*np.take_along_axis(rows, _top(forward(layers, stack_features(features))), 1)]
        barred = (asked.barred + one_hot_rows(asked.rows, len(months))).toarray() > 0
        by_text += [
            *_top(np.where(barred, -np.inf, text_scores(asked.given, asked.contexts, papers, reader)))
        ]
    return ndcg(reranked, queries.hidden), ndcg(by_text, queries.hidden)


def _top(scores: np.ndarray) -> np.ndarray:
    columns = top_k_columns(scores, TOP)
    return np.take_along_axis(columns, np.argsort(-np.take_along_axis(scores, columns, 1), axis=1), 1)
