"""The search index: profiles, evidence and a reranker from the whole graph, with passages and a map."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from citelens.corpus.shortlist import index_papers
from citelens.corpus.view import Corpus
from citelens.io import store
from citelens.io.progress import log, track
from citelens.io.ragged import write_ragged
from citelens.search.corpus_map import draw_map
from citelens.search.excerpts import excerpts
from citelens.search.validation import compare, held_out_queries
from citelens.similarity.labels import read_headings
from citelens.similarity.learned.facet_training import fit_facet_encoder
from citelens.similarity.learned.network_training import train_network
from citelens.similarity.learned.recency import last_month
from citelens.similarity.learned.reranking import Reranker
from citelens.similarity.task import Task


def build_index(corpus_folder: Path, words: Path, headings: Path, seed: int, out: Path) -> None:
    corpus, task = Corpus.open(corpus_folder), Task.whole(corpus_folder, words)
    queries = held_out_queries(task, seed)
    task = task.holding_out(queries)
    reranker = Reranker(task, fit_facet_encoder(task, read_headings(headings), seed), ahead=True, seed=seed)
    reader, paper_features = reranker.reader, reranker.paper_features
    store.save(out / "evidence", reranker.cocitation_stats.compute(np.ones(len(corpus), bool)))
    layers, comparison = _tested_network(reranker, queries, seed)
    store.save(out / "network", {f"{index:02d}": layer for index, layer in enumerate(layers)})
    store.save(out / "titles", index_papers(corpus_folder))
    texts = track(corpus.texts(), "papers excerpted", len(corpus))
    write_ragged(out / "excerpts", ((row, [excerpts(pieces)]) for row, pieces in texts), np.uint8)
    turned = {
        f"{name}.turned": matrix
        for name, matrix in zip(paper_features._fields, reranker.papers[:5], strict=False)
    }
    contents = (
        reader.contents()
        | paper_features._asdict()
        | turned
        | draw_map(paper_features.facets, corpus.details("title").title.tolist(), seed)
    )
    facts = {"corpus": corpus.identity, "last_month": last_month(task.months), "comparison": comparison}
    store.save(out, contents | facts)


def _tested_network(
    reranker: Reranker, queries: pd.DataFrame, seed: int
) -> tuple[list[np.ndarray], dict[str, Any]]:
    """Return the network's layers and its comparison with the text ranking. Without queries, train none."""
    if queries.empty:
        log.info(
            "Too few papers cite others side by side to train and test a reranker. Answers rank by text."
        )
        return [], {"queries": 0, "citing_papers": 0, "kinds": {}}
    layers = train_network(reranker.training_queries(), seed)
    return layers, compare(reranker, layers, queries)
