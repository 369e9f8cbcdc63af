"""Implement the built-in rankers of the co-citation study, which the registry refers to by name.

A query is a sentence (`context`) that cites several papers side by side, with the first of them (`given`). A
ranker scores every paper of the corpus as one of the hidden others. Papers are named by their row numbers.

Each ranker takes a `Task`, which holds the texts and citation links that it may learn from. It returns a
`Scorer`: a function from a table of queries to [query, paper] scores, in which higher is better. A facet is
one aspect of a paper: its objective, its method or its result.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from citelens.config.facets import Averaging
from citelens.errors import CitelensError
from citelens.io import store
from citelens.similarity.averaging import average_word_vectors, whiten_and_normalize
from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.similarity.task import Task
from citelens.text.matrices import incidence, normalize_rows
from citelens.text.tfidf import fit_tfidf

Scorer = Callable[[pd.DataFrame], np.ndarray]


class RankerInputs(NamedTuple):
    """The settings, pretrained vectors, seed and threads that a ranker gets besides its task."""

    # These are its fixed settings, with one value for each that a grid search chooses.
    settings: dict[str, Any]
    vectors: Path | None  # This holds the vectors or the facet encoder that its entry asks for.
    seed: int
    threads: int
    # These are the [row, width] unit vectors of the corpus's titles and abstracts, if its entry asks for them
    # and the run has a sentence encoder. The task's papers are the first rows.
    sentence_vectors: np.ndarray | None = None


class NoSentenceEncoderError(CitelensError):
    """A ranker needs the sentence encoder, and the run has none. The study then leaves the ranker out."""


def cosine(papers: Any) -> Scorer:
    """Return a scorer that gives each paper's cosine with the query's given paper.

    `papers` is a dense or sparse [paper, width] matrix whose rows already have unit length.
    """
    if sparse.issparse(papers):
        transposed = papers.T.tocsr()
        return lambda queries: (papers[queries.given.to_numpy()] @ transposed).toarray()
    return lambda queries: papers[queries.given] @ papers.T


def _facet_cosine(papers: list[np.ndarray], query_facets: np.ndarray) -> Scorer:
    """Return a scorer that gives cosines in only one facet, the one predicted for the query's sentence.

    `papers` has a [paper, width] matrix for each facet. `query_facets` has the facet of each of the task's
    queries.
    """
    scorers = [cosine(normalize_rows(vectors)) for vectors in papers]

    def score(queries: pd.DataFrame) -> np.ndarray:
        scores = np.empty((len(queries), len(papers[0])), np.float32)
        for facet, scorer in enumerate(scorers):
            in_facet = query_facets[queries.index] == facet
            scores[in_facet] = scorer(queries[in_facet])
        return scores

    return score


def _load_npz(path: Path | None) -> dict[str, np.ndarray]:
    with np.load(str(path)) as file:
        return dict(file)


def _train_line(task: Task, links: pd.DataFrame, start: np.ndarray, inputs: RankerInputs) -> np.ndarray:
    """Return [paper, width] LINE embeddings of the graph of these links, trained from the vectors `start`."""
    from citelens.similarity.line import Graph, LineConfig, train_line  # Importing numba is slow.

    config = LineConfig(*(inputs.settings[name] for name in LineConfig._fields))
    graph = Graph.from_links(links.citing.to_numpy(), links.cited.to_numpy(), task.n_papers)
    return train_line(graph, start, config, inputs.seed, inputs.threads)


def mean_vectors(task: Task, word_vectors: Path | None, settings: dict[str, Any]) -> np.ndarray:
    """Return each paper's mean word vector at unit length. `settings` has the fields of `Averaging`."""
    words = _load_npz(word_vectors)
    averaging = Averaging(**settings)
    counts = task.words.counts(task.words.papers())  # [paper, word]
    means = average_word_vectors(counts, words["ids"], words["vectors"], averaging)
    return whiten_and_normalize(means, averaging)


def fasttext(task: Task, inputs: RankerInputs) -> Scorer:
    """Rank by the cosine of the papers' mean fastText word vectors."""
    return cosine(mean_vectors(task, inputs.vectors, inputs.settings))


def line(task: Task, inputs: RankerInputs) -> Scorer:
    """Rank by the cosine of LINE embeddings of the citation graph, which start from small random vectors."""
    width = inputs.settings["dimension"]
    start = (np.random.default_rng(inputs.seed).random((task.n_papers, width), np.float32) - 0.5) / width
    return cosine(normalize_rows(_train_line(task, task.links, start, inputs)))


def facet_text(task: Task, inputs: RankerInputs) -> Scorer:
    """Rank by the cosine of the papers' text vectors, in the facet that the query's sentence is about."""
    facets = _load_npz(inputs.vectors)
    return _facet_cosine(list(facets["papers"]), facets["queries"])


def facet_line(task: Task, inputs: RankerInputs) -> Scorer:
    """Rank as `facet_text` does, after refining each facet's vectors by LINE on that facet's links."""
    facets = _load_npz(inputs.vectors)
    papers = []
    for text_vectors, in_facet in zip(facets["papers"], facets["links"].T, strict=True):
        start = inputs.settings["start_norm"] * text_vectors
        papers.append(_train_line(task, task.links[in_facet], start, inputs))
    return _facet_cosine(papers, facets["queries"])


def tfidf_cosine(task: Task, inputs: RankerInputs) -> Scorer:
    """Rank by the cosine of the full texts' TF-IDF vectors."""
    return cosine(fit_tfidf(task.words.counts(task.words.papers())))


def sentence_cosine(task: Task, inputs: RankerInputs) -> Scorer:
    """Rank by the cosine of the pretrained sentence encoder's vectors of title and abstract."""
    if inputs.sentence_vectors is None:
        raise NoSentenceEncoderError("It needs a sentence encoder. Set `embedding.model`, and run again.")
    return cosine(inputs.sentence_vectors[: task.n_papers])


def cocitation(task: Task, inputs: RankerInputs) -> Scorer:
    """Rank by the number of papers that cite both, over the geometric mean of the numbers that cite each."""
    cited_by = incidence(task.links.cited, task.links.citing, (task.n_papers, task.n_papers))
    return cosine(normalize_rows(cited_by))


def facet_learned(task: Task, inputs: RankerInputs) -> Scorer:
    """Rank by a weighted sum of the similarities in each facet, under a contrastively trained encoder.

    The query's sentence and the heading of its section set the weights.
    """
    contents = store.load(Path(str(inputs.vectors)))
    encoder = FacetEncoder.from_contents(contents)
    facets = contents["facets"]  # [facet, paper, width]

    def score(queries: pd.DataFrame) -> np.ndarray:
        weights = encoder.facet_weights(
            encoder.context_tfidf(queries.context), encoder.heading_facets(queries.heading)
        )
        weighted = facets[:, queries.given] * weights.T[..., None]  # [facet, query, width]
        return np.hstack(weighted) @ np.hstack(facets).T

    return score


def reranked(task: Task, inputs: RankerInputs) -> Scorer:
    """Retrieve candidates, and order them with a small network over text, facet and citation features."""
    from citelens.similarity.learned.network_training import train_network  # Importing torch is slow.
    from citelens.similarity.learned.reranking import Reranker

    for_later_queries = bool((task.queries.citing >= task.n_papers).all())
    fitted = store.load(Path(str(inputs.vectors)))
    reranker = Reranker(task, fitted, for_later_queries, inputs.seed, inputs.sentence_vectors)
    network = train_network(reranker.training_queries(), inputs.seed)
    return partial(reranker.scores, network)
