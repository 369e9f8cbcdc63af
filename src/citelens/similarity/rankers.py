"""The rankers. Each learns from a task and returns a function from queries to [query, paper] scores."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from citelens.config.facets import Averaging
from citelens.io import store
from citelens.similarity.averaging import average_word_vectors, whiten_and_normalize
from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.similarity.task import Task
from citelens.text.matrices import incidence, normalize_rows
from citelens.text.tfidf import fit_tfidf

Scorer = Callable[[pd.DataFrame], np.ndarray]


class RankerInputs(NamedTuple):
    """What a ranker gets besides its task."""

    settings: dict[str, Any]  # one point of its grid
    vectors: Path | None  # word vectors, facet vectors or profiles, for those that start from them
    seed: int
    threads: int


def cosine(papers: Any) -> Scorer:
    """Of unit rows."""
    if sparse.issparse(papers):
        transposed = papers.T.tocsr()
        return lambda queries: (papers[queries.given.to_numpy()] @ transposed).toarray()
    return lambda queries: papers[queries.given] @ papers.T


def _facet_cosine(papers: list[np.ndarray], query_facets: np.ndarray) -> Scorer:
    """The query's context picks the facet."""
    scorers = [cosine(normalize_rows(vectors)) for vectors in papers]

    def score(queries: pd.DataFrame) -> np.ndarray:
        scores = np.empty((len(queries), len(papers[0])), np.float32)
        for facet, scorer in enumerate(scorers):
            own = query_facets[queries.index] == facet
            scores[own] = scorer(queries[own])
        return scores

    return score


def _arrays(path: Path | None) -> dict[str, np.ndarray]:
    with np.load(str(path)) as file:
        return dict(file)


def _embed(task: Task, links: pd.DataFrame, start: np.ndarray, inputs: RankerInputs) -> np.ndarray:
    from citelens.similarity.line import Graph, LineConfig, train_line  # it loads numba

    point = LineConfig(*(inputs.settings[name] for name in LineConfig._fields))
    graph = Graph.from_links(links.citing.to_numpy(), links.cited.to_numpy(), task.n_papers)
    return train_line(graph, start, point, inputs.seed, inputs.threads)


def mean_vectors(task: Task, word_vectors: Path | None, settings: dict[str, Any]) -> np.ndarray:
    words, averaging = _arrays(word_vectors), Averaging(**settings)
    counts = task.words.counts(task.words.papers())
    return whiten_and_normalize(
        average_word_vectors(counts, words["ids"], words["vectors"], averaging), averaging
    )


def fasttext(task: Task, inputs: RankerInputs) -> Scorer:
    return cosine(mean_vectors(task, inputs.vectors, inputs.settings))


def line(task: Task, inputs: RankerInputs) -> Scorer:
    width = inputs.settings["dimension"]
    start = (np.random.default_rng(inputs.seed).random((task.n_papers, width), np.float32) - 0.5) / width
    return cosine(normalize_rows(_embed(task, task.links, start, inputs)))


def facet_text(task: Task, inputs: RankerInputs) -> Scorer:
    facets = _arrays(inputs.vectors)
    return _facet_cosine(list(facets["papers"]), facets["queries"])


def facet_line(task: Task, inputs: RankerInputs) -> Scorer:
    facets = _arrays(inputs.vectors)
    papers = [
        _embed(task, task.links[own], inputs.settings["start_norm"] * start, inputs)
        for start, own in zip(facets["papers"], facets["links"].T, strict=True)
    ]
    return _facet_cosine(papers, facets["queries"])


def tfidf_cosine(task: Task, inputs: RankerInputs) -> Scorer:
    return cosine(fit_tfidf(task.words.counts(task.words.papers())))


def cocitation(task: Task, inputs: RankerInputs) -> Scorer:
    """The papers that cite both, over the geometric mean of the papers that cite each."""
    links, shape = task.links, (task.n_papers, task.n_papers)
    return cosine(normalize_rows(incidence(links.cited, links.citing, shape)))


def facet_learned(task: Task, inputs: RankerInputs) -> Scorer:
    """The context and its heading weigh the facets."""
    contents = store.load(Path(str(inputs.vectors)))
    encoder, facets = FacetEncoder.from_contents(contents), contents["facets"]

    def score(queries: pd.DataFrame) -> np.ndarray:
        weights = encoder.facet_weights(
            encoder.context_tfidf(queries.context), encoder.heading_facets(queries.heading)
        )
        return np.hstack(facets[:, queries.given] * weights.T[..., None]) @ np.hstack(facets).T

    return score


def reranked(task: Task, inputs: RankerInputs) -> Scorer:
    from citelens.similarity.learned.network_training import train_network  # it loads torch
    from citelens.similarity.learned.reranking import Reranker

    ahead = bool((task.queries.citing >= task.n_papers).all())
    reranker = Reranker(task, store.load(Path(str(inputs.vectors))), ahead, inputs.seed)
    return partial(reranker.scores, train_network(reranker.training_queries(), inputs.seed))
