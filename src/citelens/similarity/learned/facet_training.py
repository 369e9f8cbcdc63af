"""Fit a `FacetEncoder`, which gives a paper one vector for each facet: objective, method and result.

There are three steps. Titles such as "METHOD for OBJECTIVE" show which words describe which facet. A
truncated SVD (LSA) reduces each facet's reweighted TF-IDF vectors to topics. Contrastive training then
projects the topics so that papers which are cited side by side come close.

A `Task` is the part of a corpus that a ranker may learn from. A paper's "profile" is its TF-IDF vectors and
its facet vectors.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.extmath import randomized_svd

from citelens.io import store
from citelens.similarity.labels import read_headings
from citelens.similarity.learned.contrastive import ContrastiveTrainer
from citelens.similarity.learned.facet_encoder import BagsOfWords, FacetEncoder, Section
from citelens.similarity.task import Task
from citelens.similarity.title_facets import facet_affinity, title_halves
from citelens.text.matrices import Matrix
from citelens.text.tfidf import idf

MAX_VOCABULARY = 60_000  # words
MIN_DOCUMENT_FREQUENCY = 3  # papers
SMALL_CORPUS = 50  # papers
MIN_DOCUMENT_FREQUENCY_IF_SMALL = 2  # In a small corpus, a topic may have only two papers.
N_TOPICS = 256
CONTRASTIVE_STEPS = 600  # at most
PAPERS_PER_BATCH = 1024


def learn_profiles(task: Task, headings: Path, seed: int, out: Path) -> None:
    """Fit an encoder with the heading table in the file `headings`, and save the result in `out`."""
    store.save(out, fit_facet_encoder(task, read_headings(headings), seed))


def fit_facet_encoder(task: Task, heading_table: dict[str, int], seed: int) -> dict[str, Any]:
    """Fit an encoder on the task's papers. `heading_table` gives the facet of each known section heading.

    The result is ready to be saved. It holds the encoder's `contents()`, the fields of the papers'
    `Profiles`, and the centred [facet, paper, topic] `topics` that the facet vectors were learned from.
    """
    vocabulary_ids, document_frequency = _choose_vocabulary(task)
    encoder = _encoder_without_vectors(task, heading_table, vocabulary_ids, document_frequency)
    bags = BagsOfWords.stack(map(encoder.bags_of_words, _paper_batches(task, encoder, vocabulary_ids)))

    axes = np.stack([_topic_axes(matrix, seed) for matrix in bags.facets])  # [facet, word, topic]
    topics = np.stack([matrix @ facet_axes for matrix, facet_axes in zip(bags.facets, axes, strict=True)])
    means = topics.mean(1, keepdims=True)
    topics -= means

    trainer = ContrastiveTrainer(topics, task.training_pairs, encoder, seed)
    projection, gate = trainer.fit(np.ones(task.n_papers, bool), CONTRASTIVE_STEPS)
    encoder = replace(encoder, word_vectors=axes @ projection, centres=(means @ projection)[:, 0], gate=gate)
    return encoder.contents() | encoder.profiles(bags)._asdict() | {"topics": topics}


def _choose_vocabulary(task: Task) -> tuple[np.ndarray, np.ndarray]:
    """Return the encoder's words, as ids in the corpus's vocabulary, and how many papers use each.

    They are in alphabetical order, which no paper outside the task can change.
    """
    frequency = np.zeros(len(task.words.vocabulary), int)
    for paper in task.words.papers():
        frequency[paper] += 1  # NumPy adds only once for a repeated index.
    minimum = MIN_DOCUMENT_FREQUENCY_IF_SMALL if task.n_papers < SMALL_CORPUS else MIN_DOCUMENT_FREQUENCY
    ids = np.flatnonzero(frequency >= min(minimum, frequency.max(initial=1)))
    ids = ids[np.argsort(task.words.vocabulary[ids])]
    commonest = np.argsort(-frequency[ids], kind="stable")[:MAX_VOCABULARY]
    ids = ids[np.sort(commonest)]
    return ids, frequency[ids]


def _encoder_without_vectors(
    task: Task, heading_table: dict[str, int], vocabulary_ids: np.ndarray, document_frequency: np.ndarray
) -> FacetEncoder:
    """Return an encoder that can weigh words, but whose dense parts are still empty."""
    words = task.words
    titles = (words.sections(row)[0][0] for row in range(task.n_papers))
    untrained = np.zeros(0)
    return FacetEncoder(
        vocabulary="\n".join(words.vocabulary[vocabulary_ids]),
        heading_table=heading_table,
        # A word that every paper uses has an IDF of 1, which this lowers to 0.1.
        idf=idf(document_frequency, task.n_papers) - np.float32(0.9),
        facet_affinity=_facet_affinity(titles, words.vocabulary)[:, vocabulary_ids],
        word_vectors=untrained,
        centres=untrained,
        gate=untrained,
    )


def _paper_batches(
    task: Task, encoder: FacetEncoder, vocabulary_ids: np.ndarray
) -> Iterator[list[list[Section]]]:
    """Yield the task's papers in batches, with the corpus's word ids translated to the encoder's."""
    words = task.words
    encoder_ids = np.full(len(words.vocabulary), -1, np.int32)
    encoder_ids[vocabulary_ids] = np.arange(len(vocabulary_ids))

    def translate(corpus_ids: np.ndarray) -> np.ndarray:
        ids = encoder_ids[corpus_ids]
        return ids[ids >= 0]

    def read(row: int) -> list[Section]:
        return [
            Section(encoder.facet_of(words.decode(heading)), translate(heading), translate(text))
            for heading, text in words.sections(row)
        ]

    for start in range(0, task.n_papers, PAPERS_PER_BATCH):
        yield [read(row) for row in range(start, min(start + PAPERS_PER_BATCH, task.n_papers))]


def _facet_affinity(titles: Iterable[np.ndarray], vocabulary: np.ndarray) -> np.ndarray:
    """Return how surely titles use each word for each facet: [facet, word]."""
    counts = np.zeros((2, len(vocabulary)), np.float32)  # [objective or method, word]
    for title in titles:
        for facet, half in title_halves(vocabulary[title]).items():
            counts[facet, title[half]] += 1
    return facet_affinity(counts)


def _topic_axes(papers: Matrix, seed: int) -> np.ndarray:
    """Return the [word, topic] singular vectors of a [paper, word] matrix, padded with zeros if too few."""
    axes = np.zeros((papers.shape[1], N_TOPICS), np.float32)
    if papers.nnz:
        _, _, components = randomized_svd(papers, min(N_TOPICS, *papers.shape), n_iter=2, random_state=seed)
        axes[:, : len(components)] = components.T
    return axes
