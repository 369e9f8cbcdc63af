"""Learn a reader: which words name a method or an objective, and a space for each facet."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.extmath import randomized_svd

from citelens.io import store
from citelens.similarity.labels import read_headings
from citelens.similarity.learned.contrastive import ContrastiveTrainer
from citelens.similarity.learned.facet_encoder import Bags, FacetEncoder, Sections
from citelens.similarity.task import Task
from citelens.text.matrices import Matrix
from citelens.text.tfidf import idf

MIN_PAPERS, MAX_WORDS = 3, 60_000
SMALL_CORPUS, MIN_PAPERS_IF_SMALL = 50, 2  # there, a topic may have only two papers
TOPICS, STEPS = 256, 600
AT_ONCE = 1024  # papers
# A title reads "METHOD for OBJECTIVE" or "OBJECTIVE with METHOD". The value is the facet of the first half.
_HINGES = {"for": 1} | dict.fromkeys(["with", "via", "using", "by", "through"], 0)


def learn_profiles(task: Task, headings: Path, seed: int, out: Path) -> None:
    store.save(out, fit_facet_encoder(task, read_headings(headings), seed))


def fit_facet_encoder(task: Task, headings: dict[str, int], seed: int) -> dict[str, Any]:
    """A reader's contents, the papers' profiles, and the `topics` that their facets were learned from."""
    reader, papers = _first_reader(task, headings)
    bags = Bags.stack(map(reader.bags, papers))
    axes = np.stack([_axes(own, seed) for own in bags.facets])  # [facet, word, topic]
    topics = np.stack([own @ axis for own, axis in zip(bags.facets, axes, strict=True)])
    means = topics.mean(1, keepdims=True)
    topics -= means
    turn, gate = ContrastiveTrainer(topics, task.training_pairs, reader, seed).fit(
        np.ones(task.n_papers, bool), STEPS
    )
    reader = replace(reader, vectors=axes @ turn, centres=(means @ turn)[:, 0], gate=gate)
    return reader.contents() | reader.profiles(bags)._asdict() | {"topics": topics}


def _first_reader(task: Task, headings: dict[str, int]) -> tuple[FacetEncoder, Iterator[list[Sections]]]:
    """One without vectors. Its words are in order of spelling, which no paper outside the task can change."""
    words, holding = task.words, np.zeros(len(task.words.vocabulary), int)
    for paper in words.papers():
        holding[paper] += 1
    min_papers = MIN_PAPERS_IF_SMALL if task.n_papers < SMALL_CORPUS else MIN_PAPERS
    known = np.flatnonzero(holding >= min(min_papers, holding.max(initial=1)))
    known = known[np.argsort(words.vocabulary[known])]
    known = known[np.sort(np.argsort(-holding[known], kind="stable")[:MAX_WORDS])]
    columns = np.full(len(holding), -1, np.int32)
    columns[known] = np.arange(len(known))
    leaning = _leaning((words.sections(row)[0][0] for row in range(task.n_papers)), words.vocabulary)[
        :, known
    ]
    nothing, weights = np.zeros(0), idf(holding[known], task.n_papers) - np.float32(0.9)
    reader = FacetEncoder(
        "\n".join(words.vocabulary[known]), headings, weights, leaning, nothing, nothing, nothing
    )

    def indexed(ids: np.ndarray) -> np.ndarray:
        return (found := columns[ids])[found >= 0]

    def read(row: int) -> Sections:
        return [
            (reader.facet_of(words.decode(head)), indexed(head), indexed(text))
            for head, text in words.sections(row)
        ]

    rows = range(task.n_papers)
    return reader, ([*map(read, rows[start : start + AT_ONCE])] for start in rows[::AT_ONCE])


def _leaning(titles: Iterable[np.ndarray], vocabulary: np.ndarray) -> np.ndarray:
    """[facet, word]: how surely titles use a word for an objective, or a method. Any suits a result."""
    uses = np.zeros((2, len(vocabulary)), np.float32)
    for title in titles:
        hinges = [(word != "for", i) for i, word in enumerate(vocabulary[title]) if word in _HINGES and i]
        if hinges:
            place = min(hinges)[1]
            first = _HINGES[vocabulary[title[place]]]
            uses[first, title[:place]] += 1
            uses[1 - first, title[place + 1 :]] += 1
    seen = uses.sum(0)
    leaning = ((uses + 0.5) / (seen + 1)) ** 2 * np.sqrt((seen + 0.02) / (seen + 2))
    return np.vstack([leaning, np.ones_like(seen)])


def _axes(bags: Matrix, seed: int) -> np.ndarray:
    axes = np.zeros((bags.shape[1], TOPICS), np.float32)
    if bags.nnz:
        found = randomized_svd(bags, min(TOPICS, *bags.shape), n_iter=2, random_state=seed)[2]
        axes[:, : len(found)] = found.T
    return axes
