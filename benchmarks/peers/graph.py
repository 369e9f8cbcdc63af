"""LINE beside its authors' program, and ranking by vectors beside gensim."""

import subprocess
import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from benchmarks.peers.timing import row, timed
from citelens.similarity import rankers
from citelens.similarity.line import Graph
from citelens.similarity.ranking import TOP, ndcg, top_papers
from citelens.similarity.task import Task, read_queries
from citelens.text.matrices import normalize_rows

MILLIONS, WIDTH = 8, 300


def open_task(folder: Path) -> tuple[Task, pd.DataFrame]:
    eccp = folder / "eccp"
    task = Task.open(folder / "corpus", eccp / "words", eccp / "queries.parquet", "sampled")
    return task, read_queries(eccp / "queries.parquet", "sampled").query("split == 'dev'")


def _quality(scorers: list[rankers.Scorer], queries: pd.DataFrame) -> str:
    return "nDCG " + " and ".join(
        f"{ndcg(top_papers(own, queries), queries.hidden).mean():.3f}" for own in scorers
    )


def line(given: Namespace) -> None:
    if not given.line_binary:
        return print("LINE is left out: give --line-binary.", file=sys.stderr)
    task, queries = open_task(given.folder)
    graph = Graph.from_links(task.links.citing.to_numpy(), task.links.cited.to_numpy(), task.n_papers)
    point = {"dimension": WIDTH, "order": 2, "hops": 1, "rate": 0.025, "negatives": 5}
    rankers.line(task, rankers.RankerInputs(point | {"samples": 0.1}, None, 0, 1))  # compiles the kernel
    with TemporaryDirectory() as scratch:
        edges, out = Path(scratch, "edges"), Path(scratch, "vectors")
        np.savetxt(edges, np.column_stack([graph.sources, graph.targets]), "%d %d 1")

        def theirs(millions: int, threads: int) -> float:
            options = {"train": edges, "output": out, "binary": 0, "size": WIDTH, "order": 2, "negative": 5}
            options |= {"samples": millions, "rho": 0.025, "threads": threads}
            words = [str(word) for name, value in options.items() for word in (f"-{name}", value)]
            return timed(subprocess.run, [given.line_binary, *words], check=True, capture_output=True)[0]

        setup = theirs(0, 1)  # reading, tables and writing are not held against it
        for threads in sorted({1, given.threads}):
            means = rankers.RankerInputs(
                point | {"samples": MILLIONS * 1e6 / len(task.links)}, None, 0, threads
            )
            (own, scorer), peer = timed(rankers.line, task, means), theirs(MILLIONS, threads) - setup
            table, vectors = np.loadtxt(out, skiprows=1), np.zeros((task.n_papers, WIDTH), np.float32)
            vectors[table[:, 0].astype(int)] = table[:, 1:]
            quality = _quality([scorer, rankers.cosine(normalize_rows(vectors))], queries)
            row(f"LINE, {threads} thread{'s' * (threads > 1)}", own, peer, quality, MILLIONS, "M samples/s")


def ranking(given: Namespace) -> None:
    task, queries = open_task(given.folder)
    vectors = rankers.mean_vectors(
        task, given.folder / "eccp/sampled/word_vectors.npz", {"weighting": "tfidf"}
    )
    keyed = KeyedVectors(vectors.shape[1])
    keyed.add_vectors([*map(str, range(len(vectors)))], vectors)
    keyed.fill_norms()

    def theirs() -> list[list[int]]:
        found = (keyed.most_similar(str(paper), topn=TOP + 1) for paper in queries.given)
        return [
            [int(key) for key, _ in own if int(key) != c][:TOP]
            for own, c in zip(found, queries.citing, strict=True)
        ]

    runs = [(timed(top_papers, rankers.cosine(vectors), queries), timed(theirs)) for _ in range(3)]
    (own, one), (peer, other) = (min(side, key=lambda run: run[0]) for side in zip(*runs, strict=True))
    quality = "nDCG " + " and ".join(f"{ndcg(ranked, queries.hidden).mean():.3f}" for ranked in (one, other))
    row(f"Ranking {len(queries):,} queries", own, peer, quality)
