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


def _embed(task: Task, links: pd.DataFrame, start: np.ndarray, means: RankerInputs) -> np.ndarray:
    from citelens.similarity.line import Graph, LineConfig, train_line  # it loads numba

    point = LineConfig(*(means.settings[name] for name in LineConfig._fields))
    graph = Graph.from_links(links.citing.to_numpy(), links.cited.to_numpy(), task.n_papers)
    return train_line(graph, start, point, means.seed, means.threads)


def mean_vectors(task: Task, word_vectors: Path | None, settings: dict[str, Any]) -> np.ndarray:
    words, averaging = _arrays(word_vectors), Averaging(**settings)
    counts = task.words.counts(task.words.papers())
    return whiten_and_normalize(
        average_word_vectors(counts, words["ids"], words["vectors"], averaging), averaging
    )


def fasttext(task: Task, means: RankerInputs) -> Scorer:
    return cosine(mean_vectors(task, means.vectors, means.settings))


def line(task: Task, means: RankerInputs) -> Scorer:
    width = means.settings["dimension"]
    start = (np.random.default_rng(means.seed).random((task.n_papers, width), np.float32) - 0.5) / width
    return cosine(normalize_rows(_embed(task, task.links, start, means)))


def facet_text(task: Task, means: RankerInputs) -> Scorer:
    facets = _arrays(means.vectors)
    return _facet_cosine(list(facets["papers"]), facets["queries"])


def facet_line(task: Task, means: RankerInputs) -> Scorer:
    facets = _arrays(means.vectors)
    papers = [
        _embed(task, task.links[own], means.settings["start_norm"] * start, means)
        for start, own in zip(facets["papers"], facets["links"].T, strict=True)
    ]
    return _facet_cosine(papers, facets["queries"])


def tfidf_cosine(task: Task, means: RankerInputs) -> Scorer:
    return cosine(fit_tfidf(task.words.counts(task.words.papers())))


def cocitation(task: Task, means: RankerInputs) -> Scorer:
    """The papers that cite both, over the geometric mean of the papers that cite each."""
    links, shape = task.links, (task.n_papers, task.n_papers)
    return cosine(normalize_rows(incidence(links.cited, links.citing, shape)))


def facet_learned(task: Task, means: RankerInputs) -> Scorer:
    """The context and its heading weigh the facets."""
    contents = store.load(Path(str(means.vectors)))
    encoder, facets = FacetEncoder.from_contents(contents), contents["facets"]

    def score(queries: pd.DataFrame) -> np.ndarray:
        weights = encoder.facet_weights(
            encoder.context_tfidf(queries.context), encoder.heading_facets(queries.heading)
        )
        return np.hstack(facets[:, queries.given] * weights.T[..., None]) @ np.hstack(facets).T

    return score


def reranked(task: Task, means: RankerInputs) -> Scorer:
    from citelens.similarity.learned.network_training import train_network  # it loads torch
    from citelens.similarity.learned.reranking import Reranker

    ahead = bool((task.queries.citing >= task.n_papers).all())
    reranker = Reranker(task, store.load(Path(str(means.vectors))), ahead, means.seed)
    return partial(reranker.scores, train_network(reranker.training_queries(), means.seed))


RANKERS: dict[str, Callable[[Task, RankerInputs], Scorer]] = {
    "fasttext": fasttext,
    "line": line,
    "facet_text": facet_text,
    "facet_line": facet_line,
    "tfidf": tfidf_cosine,
    "cocitation": cocitation,
    "facet_learned": facet_learned,
    "reranked": reranked,
}
