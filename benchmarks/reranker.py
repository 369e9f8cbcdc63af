"""What each kind of signal gives `reranked`, on the `sampled` test queries.

python benchmarks/reranker.py RESULTS/CORPUS

The candidates stay the same, and the network is trained anew without the signals.
"""

import argparse
import re
from pathlib import Path

import numpy as np

from citelens.io import store
from citelens.report.bootstrap import grouped_means, interval
from citelens.similarity.learned.features import stack_features
from citelens.similarity.learned.network import forward
from citelens.similarity.learned.network_training import train_network
from citelens.similarity.learned.reranking import Reranker
from citelens.similarity.ranking import TOP, ndcg
from citelens.similarity.task import Task, read_queries

WITHOUT = {  # "appeal" sums up the others
    "the sentence and its heading": "appeal|context|said alike|near sentences|^facets",
    "dates": "appeal|lately|^age",
    "the learned facets": "appeal|facets|borrowed|^(objective|method|result)",
    "every citation to either paper": (
        "appeal|enumeration|sentence|section|paper|lately|described|company"
        "|follows|precedes|listed|cited by|cites"
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    eccp = parser.parse_args().folder / "eccp"
    task = Task.open(eccp.parent / "corpus", eccp / "words", eccp / "queries.parquet", "sampled")
    test = read_queries(eccp / "queries.parquet", "sampled").query("split == 'test'")
    reranker = Reranker(task, store.load(eccp / "sampled/profiles"), ahead=False, seed=0)
    training_queries = []
    for features, answers in reranker.training_queries():  # in order of appeal, which training goes by
        places = np.arange(len(answers))[:, None], np.argsort(-features[..., 0], axis=1, kind="stable")
        training_queries.append((features[places], answers[places]))
    places, rows, named = zip(*reranker.candidates(task.queries.loc[test.index]), strict=True)
    test, rows, asked = (
        test.iloc[np.concatenate(places)],
        np.vstack(rows),
        np.vstack([*map(stack_features, named)]),
    )

    def gains(pattern: str) -> np.ndarray:
        used = np.array([not re.search(pattern, name) for name in named[0]])
        layers = train_network(
            ((np.where(used, features, 0), answers) for features, answers in training_queries), 0
        )
        order = np.argsort(-forward(layers, np.where(used, asked, 0)), axis=1)[:, :TOP]
        return ndcg(np.take_along_axis(rows, order, 1), test.hidden)

    whole = gains("^$")
    print(f"| Without | nDCG | Loss |\n|---|---:|---:|\n| Nothing | {whole.mean():.3f} | |")
    for name, pattern in WITHOUT.items():
        loss = whole - (own := gains(pattern))
        low, high = interval(grouped_means(loss, test.citing))
        print(f"| {name} | {own.mean():.3f} | {loss.mean():.3f} ({low:.3f} to {high:.3f}) |", flush=True)
    citers = task.links.groupby("cited").citing.agg(set)
    alone = np.array([not citers.get(q.given, set()) - {q.citing} for q in test.itertuples()])
    print(f"\n{alone.sum()} queries whose given paper no other paper cites: nDCG {whole[alone].mean():.3f}")


if __name__ == "__main__":
    main()
