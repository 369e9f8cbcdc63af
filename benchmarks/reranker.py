"""Measure what each kind of feature gives the `reranked` ranker, by ablation on the `sampled` test queries.

python benchmarks/reranker.py RESULTS/CORPUS

The retrieved candidates stay the same. The network is trained anew with some features set to zero, and the
loss in nDCG is printed as a Markdown table, with a bootstrap interval over citing papers.
"""

import argparse
import re
from pathlib import Path

import numpy as np

from citelens.io import store
from citelens.report.bootstrap import grouped_means, interval
from citelens.similarity.learned.network import forward
from citelens.similarity.learned.network_training import train_network
from citelens.similarity.learned.reranking import Reranker
from citelens.similarity.learned.retrieval import stack_features
from citelens.similarity.ranking import RANKING_LENGTH, ndcg
from citelens.similarity.task import Task, read_queries

# Each ablation drops the features whose names match its pattern. The retrieval score is a sum of other
# features, so it always goes.
ABLATIONS = {
    "the sentence and its heading": "retrieval score|context|nearest sentences|^facets",
    "dates": "retrieval score|recent|^age",
    "the learned facets": "retrieval score|facets|neighbours|^(objective|method|result)",
    "every citation to either paper": (
        "retrieval score|enumeration|sentence|section|paper|recent|anchor text|cocitation profile"
        "|follows|precedes|listed|cited by|cites"
    ),
}
MATCH_NOTHING = "^$"


def sorted_training_queries(reranker: Reranker) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the training queries with their candidates in order of retrieval score.

    Training picks its hard negatives by that score, and keeps this order once the score is set to zero.
    """
    batches = []
    for features, is_answer in reranker.training_queries():
        queries = np.arange(len(is_answer))[:, None]
        order = np.argsort(-features[..., 0], axis=1, kind="stable")
        batches.append((features[queries, order], is_answer[queries, order]))
    return batches


def main() -> None:
    """Print the table of ablations, then the nDCG where no other paper cites the query's given paper."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    eccp = parser.parse_args().folder / "eccp"
    task = Task.open(eccp.parent / "corpus", eccp / "words", eccp / "queries.parquet", "sampled")
    test = read_queries(eccp / "queries.parquet", "sampled").query("split == 'test'")
    reranker = Reranker(task, store.load(eccp / "sampled/profiles"), for_later_queries=False, seed=0)
    training = sorted_training_queries(reranker)
    positions, row_batches, feature_batches = zip(
        *reranker.candidates(task.queries.loc[test.index]), strict=True
    )
    test = test.iloc[np.concatenate(positions)]
    candidate_rows = np.vstack(row_batches)
    test_features = np.vstack([stack_features(batch) for batch in feature_batches])
    feature_names = list(feature_batches[0])

    def ndcg_without(pattern: str) -> np.ndarray:
        is_used = np.array([not re.search(pattern, name) for name in feature_names])
        ablated = ((np.where(is_used, features, 0), is_answer) for features, is_answer in training)
        layers = train_network(ablated, seed=0)
        order = np.argsort(-forward(layers, np.where(is_used, test_features, 0)), axis=1)[:, :RANKING_LENGTH]
        return ndcg(np.take_along_axis(candidate_rows, order, 1), test.hidden)

    baseline = ndcg_without(MATCH_NOTHING)
    print(f"| Without | nDCG | Loss |\n|---|---:|---:|\n| Nothing | {baseline.mean():.3f} | |")
    for name, pattern in ABLATIONS.items():
        scores = ndcg_without(pattern)
        loss = baseline - scores
        low, high = interval(grouped_means(loss, test.citing))
        print(f"| {name} | {scores.mean():.3f} | {loss.mean():.3f} ({low:.3f} to {high:.3f}) |", flush=True)
    citers = task.links.groupby("cited").citing.agg(set)
    is_cold = np.array([not citers.get(query.given, set()) - {query.citing} for query in test.itertuples()])
    cold_ndcg = baseline[is_cold].mean()
    print(f"\n{is_cold.sum()} queries whose given paper no other paper cites: nDCG {cold_ndcg:.3f}")


if __name__ == "__main__":
    main()
