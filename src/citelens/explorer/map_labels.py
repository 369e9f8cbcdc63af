"""Label the map of a corpus with phrases of its titles, each at the place where its papers gather.

The labels come in order of importance. The page draws as many as fit, so finer ones appear as it zooms in.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from citelens.search.terms import STOP_WORDS

MAX_WORDS = 3
MAX_PHRASES = 2500  # This many of the commonest phrases are tried.
MAX_CENTRES = 48  # This many of a phrase's papers are tried as the centre of its label.
MIN_PAPERS = 2
# A label stands for the papers within this share of the map's width. In a small corpus the share is larger.
MIN_RADIUS = 0.05
MIN_LIFT = 3  # A phrase's papers must be this many times as likely as others to lie around its label.
# A phrase with this share of its papers under a more important label that shares a word says nothing new.
MAX_OVERLAP = 0.6
# A single word is vaguer than a phrase, and the third word often completes one: "named entity recognition".
WEIGHT_BY_LENGTH = {1: 0.25, 2: 1.0, 3: 1.3}
# These words are common in titles of any topic.
_FILLERS = frozenset(
    "across analysis application approach based between case effect effects framework improved "  # noqa: SIM905
    "improving method methods new novel over simple study through toward towards under using via "
    "without".split()
)
# People read the labels, so unlike the models' tokeniser this keeps hyphenated words whole. It also matches
# punctuation, which ends a phrase.
_TOKEN = re.compile(r"\w[\w'’-]*|[^\w\s]")


class Label(NamedTuple):
    """A phrase, with its place on the map."""

    text: str
    x: float
    y: float


class _Candidate(NamedTuple):
    score: float
    label: Label
    papers: set[int]  # those with the phrase that lie around the label


def map_labels(titles: Sequence[str], places: np.ndarray) -> list[Label]:
    """Return the labels for papers with these titles and [paper, 2] places, the most important first."""
    papers_by_phrase = defaultdict(list)
    for paper, title in enumerate(titles):
        for phrase in dict.fromkeys(_phrases(title)):
            papers_by_phrase[phrase].append(paper)
    common = sorted(papers_by_phrase.items(), key=lambda item: -len(item[1]))[:MAX_PHRASES]
    points = (
        places[:, 0] + 1j * places[:, 1]
    )  # The distance of two points is then the modulus of a difference.
    found = (_candidate(phrase, np.array(papers), points) for phrase, papers in common)

    labels = []
    labelled_by_word: dict[str, list[set[int]]] = defaultdict(list)
    for _, label, papers in sorted(filter(None, found), key=lambda candidate: -candidate.score):
        words = label.text.split()
        others = (other for word in words for other in labelled_by_word[word])
        # A small part of a large topic, such as "3d object detection", is a finer label and no repetition.
        if all(len(papers & other) < MAX_OVERLAP * _size(papers, other, words) for other in others):
            labels.append(label)
            for word in words:
                labelled_by_word[word].append(papers)
    return labels


def _size(papers: set[int], other: set[int], words: list[str]) -> int:
    """Return the number of papers against which the overlap of a phrase with an earlier label is measured."""
    return max(len(papers), len(other)) if len(words) == MAX_WORDS else len(papers)


def _phrases(title: str) -> Iterator[str]:
    """Yield the runs of up to MAX_WORDS words that hold no stop word and no punctuation."""
    run: list[str] = []
    for token in _TOKEN.findall(title.lower()):
        is_word = len(token) > 1 and not token.isdigit() and token not in STOP_WORDS and token not in _FILLERS
        run = [*run, token][-MAX_WORDS:] if is_word else []
        yield from (" ".join(run[start:]) for start in range(len(run)))


def _candidate(phrase: str, papers: np.ndarray, points: np.ndarray) -> _Candidate | None:
    """Return a label where the phrase's papers are densest, or None if they do not gather anywhere."""
    radius = max(MIN_RADIUS, len(points) ** -0.5)
    centres = points[papers[:: 1 + len(papers) // MAX_CENTRES]]
    is_near = np.abs(centres[:, None] - points[papers]) <= radius
    near = papers[is_near[is_near.sum(1).argmax()]]
    centre = points[near].mean()
    share = len(near) / len(papers)
    n_others_near = np.sum(np.abs(np.delete(points, papers) - centre) <= radius)
    if len(near) < MIN_PAPERS or share < MIN_LIFT * (n_others_near + 1) / (len(points) - len(papers) + 1):
        return None
    score = WEIGHT_BY_LENGTH[1 + phrase.count(" ")] * len(near) * share**0.5
    label = Label(phrase, round(float(centre.real), 4), round(float(centre.imag), 4))
    return _Candidate(score, label, set(near.tolist()))
