"""Build the search index: the folder from which questions about similar papers are answered.

It holds a text encoder, each paper's vectors, and a two-dimensional map of the corpus. Its subfolders hold
co-citation statistics over the whole citation graph (`evidence`), the reranker's weights (`network`), an
index of the titles (`titles`), what search, the digest, `similar` and `suggest` read (`retrieval`, `digest`,
`profiles`, `works`, `vocabulary`), and short passages of each paper (`excerpts`).
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from citelens.corpus.shortlist import index_papers
from citelens.corpus.view import Corpus
from citelens.embedding.papers import corpus_sentences, load_paper_vectors
from citelens.io import store
from citelens.io.progress import log, track
from citelens.io.ragged import write_ragged
from citelens.search.corpus_map import draw_map
from citelens.search.digest_index import index_corpus
from citelens.search.excerpts import excerpts
from citelens.search.facet_similarity import FacetSimilarity
from citelens.search.profile_index import build_profile_index
from citelens.search.retrieval import build_retrieval_index
from citelens.search.validation import compare_with_text_ranking, held_out_queries
from citelens.search.works import build_works_index
from citelens.similarity.labels import read_headings
from citelens.similarity.learned.facet_training import fit_facet_encoder
from citelens.similarity.learned.network_training import train_network
from citelens.similarity.learned.recency import last_month
from citelens.similarity.learned.reranking import Reranker
from citelens.similarity.task import Task

MIN_SUPPORT_FOR_MAP = 0.5


def build_index(
    corpus_folder: Path, words: Path, headings: Path, seed: int, out: Path, vectors: Path | None = None
) -> None:
    """Train the encoder and the reranker on a corpus, and write the index to the folder `out`.

    `words` is the folder of the corpus's tokenised texts. `headings` is the file that says which section
    headings mean an objective, a method or a result. Some citing papers are held out of training, to test
    the reranker against ranking by text alone. `vectors` is the folder of the papers' sentence vectors.
    """
    corpus = Corpus.open(corpus_folder)
    task = Task.whole(corpus_folder, words)
    queries = held_out_queries(task, seed)
    task = task.holding_out(queries)
    fitted = fit_facet_encoder(task, read_headings(headings), seed)
    sentence_vectors = load_paper_vectors(vectors) if vectors else None
    reranker = Reranker(task, fitted, for_later_queries=True, seed=seed, sentence_vectors=sentence_vectors)
    profiles = build_profile_index(corpus_sentences(corpus), vectors, len(task.training_pairs))
    store.save(out / "profiles", profiles)
    similarity = FacetSimilarity(reranker.transposed_papers, profiles)

    every_paper = np.ones(len(corpus), bool)
    store.save(out / "evidence", reranker.cocitation_stats.compute(every_paper).contents())
    layers, comparison = _train_and_test(reranker, similarity, queries, seed)
    store.save(out / "network", {f"{index:02d}": layer for index, layer in enumerate(layers)})
    store.save(out / "titles", index_papers(corpus_folder))
    build_retrieval_index(corpus, out / "retrieval")
    store.save(out / "digest", index_corpus(corpus))
    build_works_index(corpus, out)
    texts = track(corpus.texts(), "papers excerpted", len(corpus))
    write_ragged(out / "excerpts", ((row, [excerpts(parts)]) for row, parts in texts), np.uint8)
    contents = {
        **reranker.encoder.contents(),
        **reranker.papers._asdict(),
        **reranker.transposed_papers.transposed_contents(),
        **draw_map(_map_vectors(reranker, profiles), seed),
        "corpus": corpus.identity,
        "last_month": last_month(task.months),
        "comparison": comparison,
    }
    store.save(out, contents)


def _map_vectors(reranker: Reranker, profiles: dict[str, Any]) -> np.ndarray:
    """Return the learned facet vectors, or the sentence encoder's where there were few citations."""
    if profiles["citation_support"] < MIN_SUPPORT_FOR_MAP and profiles["facet_meaning"].size:
        return profiles["facet_meaning"]
    return reranker.papers.facets


def _train_and_test(
    reranker: Reranker, similarity: FacetSimilarity, queries: pd.DataFrame, seed: int
) -> tuple[list[np.ndarray], dict[str, Any]]:
    """Return the network's arrays and its comparison with the text ranking. Without queries, train none."""
    if queries.empty:
        log.info(
            "Too few papers cite others side by side to train and test a reranker. Answers rank by text."
        )
        return [], {"queries": 0, "citing_papers": 0, "kinds": {}}
    layers = train_network(reranker.training_queries(), seed)
    return layers, compare_with_text_ranking(reranker, layers, similarity, queries)
