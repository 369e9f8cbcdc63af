"""The saved index at work: papers alike in a facet, to cite beside one, or about some words."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from citelens.answers.holdings import Holdings
from citelens.facets.learned.features import Asked, at_once, gather, stack
from citelens.facets.learned.network import forward
from citelens.facets.learned.reader import Reader
from citelens.facets.learned.shelf import NONE, Shelf, choose, cites_matrix
from citelens.facets.names import FACETS
from citelens.facets.words import mask_pieces
from citelens.matrices import top_columns
from citelens.parsing.markers import MASK, mask_unmarked

DIFFERENCE = 0.5  # the weight of the facet that should differ
AHEAD = 3  # months after the corpus's end in which a question is taken to be asked
_TYPED_MARKER = re.compile(r"\[[\d\s,;?–-]{0,40}\]|\\cite\w{0,10}\{[^{}]{0,400}\}")


class Search:
    def __init__(self, holdings: Holdings) -> None:
        self._holdings, saved = holdings, holdings.search
        self.reader, self.shelf = Reader.of(saved), Shelf._make(map(saved.get, Shelf._fields))
        self._papers = Shelf._make(saved.get(f"{name}.turned", saved[name]) for name in Shelf._fields)
        self._n, self.month = len(self.shelf.months), saved["last_month"] + AHEAD

    def shelve(self, pieces: list[str], authors: Sequence[str], cited: Any = ()) -> Shelf:
        """A paper from outside, by its masked pieces."""
        profiles = self.reader.profiles(self.reader.bags([self.reader.sections(mask_pieces(pieces))]))
        cites = cites_matrix(pd.DataFrame({"citing": 0, "cited": np.array(cited, int)}), 1, self._n)
        return Shelf.of(profiles, cites, [authors], np.array([self.month - AHEAD]))

    def alike(
        self, given: Shelf, itself: int, same: str | None, different: str | None, top: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rows and scores, by text alone."""
        weights = np.array([facet == same if same else facet != different for facet in FACETS], np.float32)
        weights = weights / weights.sum() - np.float32(DIFFERENCE) * np.array(
            [f == different for f in FACETS]
        )
        scores = weights @ (self.shelf.facets @ given.facets.transpose(0, 2, 1))[..., 0]
        return _best(scores, top, itself)

    def about(self, words: str, top: int) -> tuple[np.ndarray, np.ndarray]:
        asked, papers = self.reader.weigh([self.reader.index(words)]), self._papers
        scores = np.mean([(asked @ own).toarray()[0] for own in papers[:3]], axis=0)
        rows, scores = _best(scores, top, NONE)
        return rows[scores > 0], scores[scores > 0]

    @cached_property
    def _evidence(self) -> dict[str, Any]:
        return self._holdings.part("search/evidence")

    @cached_property
    def _layers(self) -> list[np.ndarray]:
        return list(self._holdings.part("search/network").values())

    def beside(
        self,
        rows: np.ndarray,
        given: Shelf | None,
        contexts: Sequence[str],
        headings: Sequence[str],
        itself: int,
        top: int,
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each query, rows and their shares of the reranker's belief, the best first."""
        answers, size = [], at_once(self._n)
        for start in range(0, len(rows), size):
            own = slice(start, start + size)
            said = self.reader.contexts(map(_masked, contexts[own]))
            under, n = self.reader.under(headings[own]), len(rows[own])
            barred, shelf = choose(np.full(n, itself), self._n), given or self.shelf.take(rows[own])
            asked = Asked(rows[own], shelf, said, under, np.full(n, self.month), barred)
            found, features = gather(asked, self._papers, self._evidence, self.reader, self._n, top)
            scores = forward(self._layers, stack(features)).astype(float)
            shares = np.exp(scores - scores.max(1, keepdims=True))
            for row, candidates, share in zip(
                rows[own], found, shares / shares.sum(1, keepdims=True), strict=True
            ):
                order = np.argsort(-share, kind="stable")
                order = order[~np.isin(candidates[order], [row, itself])]
                answers.append((candidates[order], share[order]))
        return answers

    def explain(self, rows: np.ndarray, scores: np.ndarray, given: Shelf, same: str | None) -> pd.DataFrame:
        """With the cosine in each facet, and each paper's sentence that is closest to the given paper."""
        cosines = (self.shelf.facets[:, rows] @ given.facets.transpose(0, 2, 1))[..., 0]
        passages = [self._holdings.excerpts(row)["passages"] for row in rows]
        bags = self.reader.weigh(self.reader.index(passage) for own in passages for passage in own)
        facets = [FACETS.index(same)] if same else range(len(FACETS))
        fit = sum(self.reader.place(self.reader.lean(bags, f), f) @ given.facets[f, 0] for f in facets)
        fits = np.split(np.asarray(fit), np.cumsum([*map(len, passages)], dtype=int))
        chosen = [own[int(np.argmax(values))] for own, values in zip(passages, fits, strict=False)]
        return self._holdings.show(
            rows, score=scores, **dict(zip(FACETS, cosines.astype(float), strict=True)), passage=chosen
        )


def _masked(sentence: str) -> str:
    return mask_unmarked(_TYPED_MARKER.sub(MASK, sentence))


def _best(scores: np.ndarray, top: int, itself: int) -> tuple[np.ndarray, np.ndarray]:
    rows = np.sort(top_columns(scores[None], top + 1)[0])
    rows = rows[np.argsort(-scores[rows], kind="stable")]
    rows = rows[rows != itself][:top]
    return rows, scores[rows].astype(float)
