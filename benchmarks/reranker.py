"""Measure what each kind of feature gives the `reranked` ranker, by ablation on the test queries.

python benchmarks/reranker.py RESULTS/CORPUS [--protocol later] [--without "the sentence encoder"]

The retrieved candidates stay the same. The network is trained anew with some features set to zero, and the
loss in nDCG is printed as a Markdown table, with a bootstrap interval over citing papers.
"""

import argparse
import re
from pathlib import Path

import numpy as np

from citelens.embedding.papers import load_paper_vectors
from citelens.io import store
from citelens.report.bootstrap import grouped_means, interval
from citelens.similarity.learned.network import forward
from citelens.similarity.learned.network_training import train_network
from citelens.similarity.learned.reranking import Reranker
from citelens.similarity.learned.retrieval import stack_features
from citelens.similarity.ranking import RANKING_LENGTH, ndcg
from citelens.similarity.task import Task, read_queries

# Each ablation drops the features whose names match its pattern. The retrieval score is a sum of other
# features, so it goes with any of them.
ABLATIONS = {
    "the sentence encoder": "meaning",
    "the sentence and its heading": "retrieval score|context|nearest sentences|^facets",
    "dates": "retrieval score|recent|^age",
    "the learned facets": (
        "retrieval score|facets|neighbours|papers like|similar papers|^(objective|method|result)"
    ),
    "every citation to either paper": (
        "retrieval score|enumeration|sentence|section|paper|recent|anchor text|cocitation profile"
        "|follows|precedes|listed|cited by|cites|citations|likelihood"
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
    parser.add_argument("--protocol", choices=["sampled", "later"], default="sampled")
    parser.add_argument("--without", nargs="+", choices=ABLATIONS, default=list(ABLATIONS))
    arguments = parser.parse_args()
    eccp, protocol = arguments.folder / "eccp", arguments.protocol
    task = Task.open(eccp.parent / "corpus", eccp / "words", eccp / "queries.parquet", protocol)
    test = read_queries(eccp / "queries.parquet", protocol).query("split == 'test'")
    fitted, vectors = store.load(eccp / protocol / "profiles"), load_paper_vectors(eccp.parent / "vectors")
    reranker = Reranker(task, fitted, for_later_queries=protocol == "later", seed=0, sentence_vectors=vectors)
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
    for name in arguments.without:
        scores = ndcg_without(ABLATIONS[name])
        loss = baseline - scores
        low, high = interval(grouped_means(loss, test.citing))
        print(f"| {name} | {scores.mean():.3f} | {loss.mean():.3f} ({low:.3f} to {high:.3f}) |", flush=True)
    citers = task.links.groupby("cited").citing.agg(set)
    is_cold = np.array([not citers.get(query.given, set()) - {query.citing} for query in test.itertuples()])
    cold_ndcg = baseline[is_cold].mean()
    print(f"\n{is_cold.sum()} queries whose given paper no other paper cites: nDCG {cold_ndcg:.3f}")


if __name__ == "__main__":
    main()
