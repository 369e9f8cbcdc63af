"""The saved index at work: papers alike in a facet, to cite beside one, or about some words."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from citelens.parsing.markers import MASK, mask_unmarked
from citelens.query.results_store import ResultsStore
from citelens.search.reranker_choice import kinds_trusted_untested, kinds_won
from citelens.search.text_ranking import shares_words, text_scores, word_cosines
from citelens.similarity.facets import FACETS
from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.similarity.learned.features import (
    QueryBatch,
    query_batch_size,
    retrieve_candidates,
    stack_features,
)
from citelens.similarity.learned.network import forward
from citelens.similarity.learned.paper_features import PaperFeatures, cites_matrix, one_hot_rows
from citelens.similarity.learned.recency import AHEAD, last_month, question_month, without_strays
from citelens.similarity.words import mask_parts
from citelens.text.matrices import top_k_columns
from citelens.text.months import UNKNOWN

DIFFERENCE = 0.5  # the weight of the facet that should differ
# The reranker's signals of which any one shows that a candidate has something to do with a query.
_TIES = ("paper", "cites", "cited by", "coupled", "context, described", "context, abstract", "context, whole")
_TYPED_MARKER = re.compile(r"\[[\d\s,;?–-]{0,40}\]|\\cite\w{0,10}\{[^{}]{0,400}\}")


class SearchIndex:
    def __init__(self, results_store: ResultsStore) -> None:
        self._results_store, saved = results_store, results_store.search
        paper_features = PaperFeatures._make(map(saved.get, PaperFeatures._fields))
        self.reader, self.paper_features = (
            FacetEncoder.from_contents(saved),
            paper_features._replace(months=without_strays(paper_features.months)),
        )
        self._papers = PaperFeatures._make(
            saved.get(f"{name}.turned", part) for name, part in self.paper_features._asdict().items()
        )
        self._n, self._last_month = len(paper_features.months), last_month(paper_features.months)
        self._asked_month = question_month(paper_features.months)
        # A file's references are linked as of this month, in which even a stray late paper can be cited.
        dated = paper_features.months[paper_features.months != UNKNOWN]
        self.month = (int(dated.max()) if len(dated) else UNKNOWN) + AHEAD

    def external_features(self, pieces: list[str], authors: Sequence[str], cited: Any = ()) -> PaperFeatures:
        """A paper from outside, by its masked pieces."""
        profiles = self.reader.profiles(self.reader.bags([self.reader.sections(mask_parts(pieces))]))
        cites = cites_matrix(pd.DataFrame({"citing": 0, "cited": np.array(cited, int)}), 1, self._n)
        return PaperFeatures.of(profiles, cites, [authors], np.array([self._last_month]))

    def alike(
        self, given: PaperFeatures, itself: int, same: str | None, different: str | None, top: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rows and scores, by text alone."""
        weights = np.array([facet == same if same else facet != different for facet in FACETS], np.float32)
        weights = weights / weights.sum() - np.float32(DIFFERENCE) * np.array(
            [f == different for f in FACETS]
        )
        scores = weights @ (self.paper_features.facets @ given.facets.transpose(0, 2, 1))[..., 0]
        return _best(np.where(shares_words(given, self._papers)[0], scores, -np.inf), top, [itself])

    def about(self, words: str, top: int) -> tuple[np.ndarray, np.ndarray]:
        scores = word_cosines(self.reader.weigh([self.reader.index(words)]), self._papers)[0]
        rows, scores = _best(scores, top, [])
        return rows[scores > 0], scores[scores > 0]

    def knows_a_word(self, sentence: str) -> bool:
        """Return whether the index knows any word of the sentence."""
        return len(self.reader.index(_masked(sentence))) > 0

    def reranks(self, *kinds: str) -> bool:
        """Return whether the reranker may answer all these kinds of query."""
        if "comparison" in self._results_store.search:
            return set(kinds) <= kinds_won(self._results_store.search["comparison"])
        return set(kinds) <= kinds_trusted_untested(self._evidence, self.paper_features.months)

    @cached_property
    def _evidence(self) -> dict[str, Any]:
        return self._results_store.part("search/evidence")

    @cached_property
    def _layers(self) -> list[np.ndarray]:
        return list(self._results_store.part("search/network").values())

    def beside(
        self,
        rows: np.ndarray,
        given: PaperFeatures | None,
        contexts: Sequence[str],
        headings: Sequence[str],
        itself: int,
        top: int,
        rerank: bool,
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return each query's rows, the best first, with shares of the reranker's belief or with cosines."""
        answers, size = [], query_batch_size(self._n)
        for start in range(0, len(rows), size):
            batch = slice(start, start + size)
            said = self.reader.context_tfidf(map(_masked, contexts[batch]))
            under, n = self.reader.heading_facets(headings[batch]), len(rows[batch])
            barred, paper_features = (
                one_hot_rows(np.full(n, itself), self._n),
                given or self.paper_features.take(rows[batch]),
            )
            if rerank:
                asked = QueryBatch(
                    rows[batch], paper_features, said, under, np.full(n, self._asked_month), barred
                )
                scores = self._shares(asked, top)
            else:
                scores = text_scores(paper_features, said, self._papers, self.reader)
            answers += [
                _best(line, top, [row, itself]) for row, line in zip(rows[batch], scores, strict=True)
            ]
        return answers

    def _shares(self, asked: QueryBatch, top: int) -> np.ndarray:
        """Return [query, paper] shares of the reranker's belief, or minus infinity for an unrelated paper."""
        found, features = retrieve_candidates(asked, self._papers, self._evidence, self.reader, self._n, top)
        scores = forward(self._layers, stack_features(features)).astype(float)
        odds = np.exp(scores - scores.max(1, keepdims=True))
        related = np.take_along_axis(shares_words(asked.given, self._papers), found, 1)
        related |= np.any([features[name] > 0 for name in _TIES], axis=0)
        shares = np.full((len(found), self._n), -np.inf)
        np.put_along_axis(shares, found, np.where(related, odds / odds.sum(1, keepdims=True), -np.inf), 1)
        return shares

    def explain(
        self, rows: np.ndarray, scores: np.ndarray, given: PaperFeatures, same: str | None
    ) -> pd.DataFrame:
        """With the cosine in each facet, and each paper's sentence that is closest to the given paper."""
        cosines = (self.paper_features.facets[:, rows] @ given.facets.transpose(0, 2, 1))[..., 0]
        passages = [self._results_store.excerpts(row)["passages"] for row in rows]
        bags = self.reader.weigh(self.reader.index(passage) for own in passages for passage in own)
        facets = [FACETS.index(same)] if same else range(len(FACETS))
        fit = sum(self.reader.place(self.reader.lean(bags, f), f) @ given.facets[f, 0] for f in facets)
        fits = np.split(np.asarray(fit), np.cumsum([*map(len, passages)], dtype=int))
        chosen = [own[int(np.argmax(values))] for own, values in zip(passages, fits, strict=False)]
        return self._results_store.show(
            rows, score=scores, **dict(zip(FACETS, cosines.astype(float), strict=True)), passage=chosen
        )


def _masked(sentence: str) -> str:
    return mask_unmarked(_TYPED_MARKER.sub(MASK, sentence))


def _best(scores: np.ndarray, top: int, barred: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """Return the best rows and their scores, without the barred rows and those at minus infinity."""
    rows = np.sort(top_k_columns(scores[None], top + len(barred))[0])
    rows = rows[np.argsort(-scores[rows], kind="stable")]
    rows = rows[~np.isin(rows, barred) & np.isfinite(scores[rows])][:top]
    return rows, scores[rows].astype(float)
