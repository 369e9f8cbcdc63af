"""Test whether the learned reranker beats ranking by text alone, on held-out citing papers of this corpus.

The queries come from enumerations, which are runs of citation markers such as "[3, 7, 9]". One of the listed
papers is given, with the citing sentence (the "context"), and the others are the hidden answers. A paper is
named by its row number in the corpus. The outcome is stored in the search index.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from citelens.io.progress import log
from citelens.search.facet_similarity import FacetSimilarity, GivenPapers
from citelens.search.reranker_choice import PAPER, PAPER_AND_SENTENCE, has_enough_data
from citelens.search.text_ranking import text_scores
from citelens.similarity.learned.cocitation_stats import Cocitations
from citelens.similarity.learned.network import forward
from citelens.similarity.learned.query_batch import QueryBatch, query_batch_size
from citelens.similarity.learned.recency import question_month, without_late_outliers
from citelens.similarity.learned.reranking import Reranker
from citelens.similarity.learned.retrieval import retrieve_candidates, stack_features
from citelens.similarity.ranking import ndcg
from citelens.similarity.task import Task
from citelens.text.matrices import top_k_columns
from citelens.text.months import UNKNOWN

HELD_OUT_SHARE = 0.2  # of the papers that have an enumeration
MAX_HELD_OUT_PAPERS = 300
MIN_HELD_OUT_PAPERS = 20  # The queries must come from at least this many.
MIN_QUERIES = 100
MAX_QUERIES = 1000
TOP = 10  # nDCG counts this many ranks, which is as many as an answer shows.
MARGIN = 0.01  # The whole 95% interval of the reranker's gain in nDCG must exceed this.


def held_out_queries(task: Task, seed: int) -> pd.DataFrame:
    """Draw queries with their `hidden` answers from the newest citing papers, or none if there are too few.

    They are asked in the month of a user's question. No paper is given twice, because users ask about any
    paper, and a ranking that only suits the much-cited ones must not win.
    """
    enumerations = task.training_pairs
    citing = enumerations.citing.unique()
    n_held_out = min(MAX_HELD_OUT_PAPERS, int(HELD_OUT_SHARE * len(citing)))
    held_out = _newest(citing, without_late_outliers(task.months), n_held_out, seed)

    queries = enumerations[enumerations.citing.isin(held_out)]
    queries = queries.assign(given=queries.listed).explode("given")  # Each listed paper is given in turn.
    queries = queries.sample(frac=1, random_state=seed).drop_duplicates("given")[:MAX_QUERIES]
    queries = queries.astype({"given": np.int64}).reset_index(drop=True)
    hidden = [listed[listed != given] for listed, given in zip(queries.listed, queries.given, strict=True)]
    queries = queries.assign(hidden=pd.Series(hidden, dtype=object), month=question_month(task.months))

    can_test = len(queries) >= MIN_QUERIES and queries.citing.nunique() >= MIN_HELD_OUT_PAPERS
    if can_test and has_enough_data(len(enumerations), len(citing)):
        return queries
    return queries[:0]


def compare_with_text_ranking(
    reranker: Reranker, layers: list[np.ndarray], similarity: FacetSimilarity, queries: pd.DataFrame
) -> dict[str, Any]:
    """Score both rankings on each kind of query, log the outcome, and return it as plain data.

    `layers` holds the arrays of the reranker's trained network.
    """
    # What the held-out papers cite holds the answers, so no feature may use it.
    use_citing = ~np.isin(np.arange(reranker.papers.n_papers), queries.citing)
    cocitations = reranker.cocitation_stats.compute(use_citing)
    queries = queries.assign(heading="")
    variants = {
        PAPER: queries.assign(context=""),
        PAPER_AND_SENTENCE: queries,
    }
    kinds = {}
    for kind, variant in variants.items():
        reranked, by_text = _ndcgs(reranker, layers, similarity, cocitations, use_citing, variant)
        result = paired_test(reranked, by_text, queries.citing)
        kinds[kind] = result
        low, high = result["gain_interval"]
        verdict = "The reranker is used." if result["use_reranker"] else "Answers rank by text."
        log.info(
            f"Given a {kind}, nDCG@{TOP} is {result['reranker']:.3f} reranked and {result['text']:.3f} by "
            f"text; the gain is {low:.3f} to {high:.3f}. {verdict}"
        )
    return {"queries": len(queries), "citing_papers": queries.citing.nunique(), "kinds": kinds}


def paired_test(reranked: np.ndarray, by_text: np.ndarray, citing: pd.Series) -> dict[str, Any]:
    """Judge the queries' scores by a paired t-test, in which each citing paper counts once.

    Return the two mean scores, the 95% interval of the reranker's gain, and whether to use the reranker.
    """
    means = pd.DataFrame({"reranker": reranked, "text": by_text}).groupby(citing.to_numpy()).mean()
    gains = means.reranker - means.text
    half_width = stats.t.ppf(0.975, len(gains) - 1) * gains.sem()
    low, high = float(gains.mean() - half_width), float(gains.mean() + half_width)
    return means.mean().to_dict() | {"gain_interval": [low, high], "use_reranker": low > MARGIN}


def _newest(rows: np.ndarray, months: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Return the `count` newest of the papers in `rows`. An undated paper gets a random rank."""
    dates = pd.Series(months[rows])
    percentiles = dates[dates != UNKNOWN].rank(pct=True).reindex(dates.index)
    percentiles = percentiles.fillna(pd.Series(np.random.default_rng(seed).random(len(rows))))
    return rows[percentiles.nlargest(count).index]


def _ndcgs(
    reranker: Reranker,
    layers: list[np.ndarray],
    similarity: FacetSimilarity,
    cocitations: Cocitations,
    use_citing: np.ndarray,
    queries: pd.DataFrame,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each query's nDCG under the reranker and under the text ranking."""
    encoder, n_papers = reranker.encoder, reranker.papers.n_papers
    months = without_late_outliers(reranker.papers.months)
    papers = reranker.papers.with_references_of(use_citing)._replace(months=months)
    candidates = reranker.transposed_papers._replace(cites=papers.cites.T.tocsr(), months=months)
    batch_size = query_batch_size(n_papers)
    reranked: list[Any] = []
    by_text: list[Any] = []
    for start in range(0, len(queries), batch_size):
        batch = QueryBatch.from_table(queries[start : start + batch_size], papers, encoder)
        rows, features = retrieve_candidates(batch, candidates, cocitations, encoder, n_papers)
        network_scores = forward(layers, stack_features(features))
        reranked.extend(np.take_along_axis(rows, _best_columns(network_scores), 1))
        given = GivenPapers(batch.given, similarity.profiles.take(batch.given_rows))
        by_paper = similarity.cited_together(given) if any(queries.context) else similarity.scores(given)
        cosines = text_scores(by_paper, batch.contexts, candidates, encoder)
        by_text.extend(_best_columns(np.where(batch.excluded(n_papers), -np.inf, cosines)))
    return ndcg(reranked, queries.hidden), ndcg(by_text, queries.hidden)


def _best_columns(scores: np.ndarray) -> np.ndarray:
    """Return the columns of each row's TOP highest scores, the best first."""
    columns = top_k_columns(scores, TOP)
    order = np.argsort(-np.take_along_axis(scores, columns, 1), axis=1)
    return np.take_along_axis(columns, order, 1)
