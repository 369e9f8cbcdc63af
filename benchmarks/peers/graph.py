"""Time the graph embedding LINE beside its authors' program, and ranking by vectors beside gensim.

Quality is the nDCG on co-citation queries. Each is a sentence of the paper `citing` that cites several papers
side by side, of which one is `given` and the others are `hidden`. Each benchmark takes the command line's
arguments, and prints rows of a Markdown table.
"""

import subprocess
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from benchmarks.peers.timing import row, timed
from citelens.similarity import rankers
from citelens.similarity.line import Graph
from citelens.similarity.ranking import RANKING_LENGTH, ndcg, top_papers
from citelens.similarity.task import Task, read_queries
from citelens.text.matrices import normalize_rows

MILLION_SAMPLES = 8  # Both implementations of LINE train on this many million edges.
WIDTH = 300  # This is the dimension of LINE's vectors.
LINE_SETTINGS = {"dimension": WIDTH, "order": 2, "hops": 1, "rate": 0.025, "negatives": 5}
REPEATS = 3  # Ranking is timed this many times, and the fastest counts.


def open_task(folder: Path) -> tuple[Task, pd.DataFrame]:
    """Return what rankers may learn from in a corpus's results, and the development queries with answers."""
    eccp = folder / "eccp"
    task = Task.open(folder / "corpus", eccp / "words", eccp / "queries.parquet", "sampled")
    return task, read_queries(eccp / "queries.parquet", "sampled").query("split == 'dev'")


def format_ndcg(ours: Sequence[Any], theirs: Sequence[Any], queries: pd.DataFrame) -> str:
    """Return the mean nDCG of citelens's rankings and of the peer's, as text."""
    return f"nDCG {ndcg(ours, queries.hidden).mean():.3f} and {ndcg(theirs, queries.hidden).mean():.3f}"


def _time_authors_line(binary: Path, edges: Path, out: Path, million_samples: int, threads: int) -> float:
    """Run the authors' program on a file of edges, and return its seconds. It writes its vectors to `out`."""
    options = {
        "train": edges,
        "output": out,
        "binary": 0,
        "size": WIDTH,
        "order": LINE_SETTINGS["order"],
        "negative": LINE_SETTINGS["negatives"],
        "samples": million_samples,
        "rho": LINE_SETTINGS["rate"],
        "threads": threads,
    }
    words = [str(word) for name, value in options.items() for word in (f"-{name}", value)]
    seconds, _ = timed(subprocess.run, [binary, *words], check=True, capture_output=True)
    return seconds


def line(arguments: Namespace) -> None:
    """Compare citelens's LINE with the authors' program, on one thread and on all."""
    if not arguments.line_binary:
        print("LINE is left out: give --line-binary.", file=sys.stderr)
        return
    task, queries = open_task(arguments.folder)
    graph = Graph.from_links(task.links.citing.to_numpy(), task.links.cited.to_numpy(), task.n_papers)

    def fit(samples_per_link: float, threads: int) -> rankers.Scorer:
        settings = LINE_SETTINGS | {"samples": samples_per_link}
        return rankers.line(task, rankers.RankerInputs(settings, vectors=None, seed=0, threads=threads))

    fit(0.1, 1)  # This compiles the numba kernel, which is not timed.
    with TemporaryDirectory() as scratch:
        edges = Path(scratch, "edges")
        out = Path(scratch, "vectors")
        np.savetxt(edges, np.column_stack([graph.sources, graph.targets]), "%d %d 1")
        # The peer is not charged for reading, building its tables and writing.
        setup_seconds = _time_authors_line(arguments.line_binary, edges, out, 0, 1)
        for threads in sorted({1, arguments.threads}):
            our_seconds, scorer = timed(fit, MILLION_SAMPLES * 1e6 / len(task.links), threads)
            peer_seconds = _time_authors_line(arguments.line_binary, edges, out, MILLION_SAMPLES, threads)
            peer_seconds -= setup_seconds
            table = np.loadtxt(out, skiprows=1)  # Each line is a paper's row number, then its vector.
            vectors = np.zeros((task.n_papers, WIDTH), np.float32)
            vectors[table[:, 0].astype(int)] = table[:, 1:]
            peer_scorer = rankers.cosine(normalize_rows(vectors))
            quality = format_ndcg(top_papers(scorer, queries), top_papers(peer_scorer, queries), queries)
            work = "LINE, 1 thread" if threads == 1 else f"LINE, {threads} threads"
            row(work, our_seconds, peer_seconds, quality, MILLION_SAMPLES, "M samples/s")


def ranking(arguments: Namespace) -> None:
    """Compare citelens's search for the nearest papers with gensim's `most_similar`, on the same vectors."""
    task, queries = open_task(arguments.folder)
    word_vectors = arguments.folder / "eccp/sampled/word_vectors.npz"
    vectors = rankers.mean_vectors(task, word_vectors, {"weighting": "tfidf"})
    keyed = KeyedVectors(vectors.shape[1])
    keyed.add_vectors([*map(str, range(len(vectors)))], vectors)
    keyed.fill_norms()

    def rank_with_gensim() -> list[list[int]]:
        rankings = []
        for given, citing in zip(queries.given, queries.citing, strict=True):
            nearest = keyed.most_similar(str(given), topn=RANKING_LENGTH + 1)
            rankings.append([int(key) for key, _ in nearest if int(key) != citing][:RANKING_LENGTH])
        return rankings

    our_seconds = peer_seconds = np.inf
    for _ in range(REPEATS):
        seconds, our_rankings = timed(top_papers, rankers.cosine(vectors), queries)
        our_seconds = min(our_seconds, seconds)
        seconds, peer_rankings = timed(rank_with_gensim)
        peer_seconds = min(peer_seconds, seconds)
    quality = format_ndcg(our_rankings, peer_rankings, queries)
    row(f"Ranking {len(queries):,} queries", our_seconds, peer_seconds, quality)
