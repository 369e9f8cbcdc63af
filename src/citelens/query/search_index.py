"""Answer from a stored search index: which papers are like one, to cite beside one, or about some words.

A paper of the corpus is named by its row number, and -1 means none. The "given" paper is the one that a
question is about; it may come from outside the corpus. A facet is one respect in which papers can be alike:
objective, method or result. A "context" is a citing sentence, and a month is an integer.

Papers are ranked either by text alone, or by a small trained network, the reranker, that also uses citations.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from citelens.query.profile_lookup import ProfileLookup
from citelens.query.results_store import ResultsStore
from citelens.query.suggestions.drafts import mask_typed_markers
from citelens.search.facet_similarity import FacetSimilarity, GivenPapers, LearnedSimilarity
from citelens.search.reranker_choice import kinds_trusted_untested, kinds_won
from citelens.search.text_ranking import shares_words, text_scores
from citelens.similarity.facets import FACETS
from citelens.similarity.learned.cocitation_stats import Cocitations
from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.similarity.learned.network import forward
from citelens.similarity.learned.paper_features import PaperFeatures, cites_matrix
from citelens.similarity.learned.query_batch import QueryBatch, query_batch_size
from citelens.similarity.learned.recency import (
    QUESTION_DELAY_MONTHS,
    last_month,
    question_month,
    without_late_outliers,
)
from citelens.similarity.learned.retrieval import retrieve_candidates, stack_features
from citelens.similarity.words import mask_parts
from citelens.text.matrices import top_k_columns
from citelens.text.months import UNKNOWN

# If any of these features of the reranker is positive, the candidate has something to do with the query.
_RELATEDNESS_FEATURES = (
    "paper",  # Some paper cites both it and the given one.
    "cites",
    "cited by",
    "bibliographic coupling",
    "context, anchor text",
    "context, abstract",
    "context, whole",
)

Ranking = tuple[np.ndarray, np.ndarray]  # the papers' rows, the best first, and their scores


class SearchIndex:
    """The search index of one corpus. The reranker's data is loaded only when a question needs it."""

    def __init__(self, results_store: ResultsStore) -> None:
        self._results_store = results_store
        contents = results_store.search
        self.encoder = FacetEncoder.from_contents(contents)
        stored = PaperFeatures.from_contents(contents)
        self.paper_features = stored._replace(months=without_late_outliers(stored.months))
        self._candidates = self.paper_features.transposed_from(contents)
        self._profile_lookup = ProfileLookup.open(results_store)
        self.similarity = (
            FacetSimilarity(self._candidates, self._profile_lookup.contents)
            if self._profile_lookup
            else LearnedSimilarity(self._candidates)
        )
        self._n_papers = stored.n_papers
        self._last_month = last_month(stored.months)
        self._question_month = question_month(stored.months)
        # A file's references are linked as of this month, in which even the latest outlier can be cited.
        dated = stored.months[stored.months != UNKNOWN]
        latest = int(dated.max()) if len(dated) else UNKNOWN
        self.month = latest + QUESTION_DELAY_MONTHS

    def corpus_papers(self, rows: Sequence[int] | np.ndarray) -> GivenPapers:
        """Return what is compared of the papers in these rows."""
        rows, profiles = np.asarray(rows), self.similarity.profiles
        return GivenPapers(self.paper_features.take(rows), profiles.take(rows) if profiles else None)

    def external_paper(
        self, parts: list[str], corpus_row: int, authors: Sequence[str] = (), cited: Any = ()
    ) -> GivenPapers:
        """Return what is compared of a paper from a file, which is taken to be new.

        `parts` are its title, its abstract, then each section's heading and its text with the citation
        markers masked. `corpus_row` is that of its copy in the corpus, or -1. `cited` holds the rows of the
        corpus's papers that it cites.
        """
        sections = self.encoder.sections(mask_parts(parts))
        profiles = self.encoder.profiles(self.encoder.bags_of_words([sections]))
        links = pd.DataFrame({"citing": 0, "cited": np.array(cited, int)})
        cites = cites_matrix(links, 1, self._n_papers)
        lookup = self._profile_lookup
        meaning = lookup.external_meaning(parts) if lookup else None
        features = PaperFeatures.build(profiles, cites, [authors], np.array([self._last_month]), meaning)
        return GivenPapers(features, lookup.external_profile(parts, corpus_row) if lookup else None)

    def most_similar(
        self, given: GivenPapers, excluded_row: int, same: str | None, different: str | None, top: int
    ) -> Ranking:
        """Return the papers whose text is most like the given paper's in one facet, and unlike it in another.

        Without `same`, every facet but `different` counts equally. A paper that cannot be compared with the
        given one, by meaning or by a word in common, is left out.
        """
        return _best(self.similarity.scores(given, same, different)[0], top, [excluded_row])

    def is_cited(self, row: int) -> bool:
        """Return whether any paper of the corpus cites this one."""
        return self._candidates.cites[row].nnz > 0

    def knows_a_word(self, sentence: str) -> bool:
        """Return whether the index knows any word of the sentence."""
        return len(self.encoder.word_ids(mask_typed_markers(sentence))) > 0

    def reranks(self, *kinds: str) -> bool:
        """Return whether the reranker may answer all these kinds of query: a paper, a sentence, or both."""
        if "comparison" in self._results_store.search:
            return set(kinds) <= kinds_won(self._results_store.search["comparison"])
        return set(kinds) <= kinds_trusted_untested(self._cocitations, self.paper_features.months)

    def recommend_citations(
        self,
        given_rows: np.ndarray,
        given: GivenPapers | None,
        contexts: Sequence[str],
        headings: Sequence[str],
        excluded_row: int,
        top: int,
        rerank: bool,
    ) -> list[Ranking]:
        """Return, for each query, the best papers to cite beside its given paper in its citing sentence.

        Args:
            given_rows: Each query's given paper, or -1 if it has none in the corpus.
            given: The given paper, for a single query. With None, the given papers are looked up by row.
            contexts: Each query's sentence, which may be empty.
            headings: The heading of each sentence's section, which may be empty.
            excluded_row: A paper that is never an answer, such as the draft that asks, or -1.
            top: The most papers to return for a query.
            rerank: Whether the scores are the reranker's probabilities. Otherwise they are text cosines.
        """
        rankings = []
        batch_size = query_batch_size(self._n_papers)
        for start in range(0, len(given_rows), batch_size):
            batch = slice(start, start + batch_size)
            rows = given_rows[batch]
            given_papers = given or self.corpus_papers(rows)
            queries = QueryBatch(
                given_rows=rows,
                given=given_papers.features,
                contexts=self.encoder.context_tfidf(map(mask_typed_markers, contexts[batch])),
                heading_facets=self.encoder.heading_facets(headings[batch]),
                months=np.full(len(rows), self._question_month),
                citing_rows=np.full(len(rows), excluded_row),
            )
            if rerank:
                scores = self._reranker_probabilities(queries, top)
            else:
                score = self.similarity.cited_together if queries.contexts.nnz else self.similarity.scores
                by_paper = score(given_papers)
                scores = text_scores(by_paper, queries.contexts, self._candidates, self.encoder)
            for row, query_scores in zip(rows, scores, strict=True):
                rankings.append(_best(query_scores, top, [row, excluded_row]))
        return rankings

    def explain(
        self, rows: np.ndarray, scores: np.ndarray, given: GivenPapers, same: str | None
    ) -> pd.DataFrame:
        """Return a ranking as a table, with each paper's similarity in each facet and its closest passage.

        The passage is the sentence that is most like the given paper, in the facet `same` or else in all.
        """
        columns = {
            name: self.similarity.in_facet(given, facet)[0, rows].astype(float)
            for facet, name in enumerate(FACETS)
        }
        passages = self._closest_passages(rows, given, same)
        return self._results_store.answer_table(rows, score=scores, **columns, passage=passages)

    @cached_property
    def _cocitations(self) -> Cocitations:
        return Cocitations.from_contents(self._results_store.part("search/evidence"))

    @cached_property
    def _network_layers(self) -> list[np.ndarray]:
        return list(self._results_store.part("search/network").values())

    def _reranker_probabilities(self, queries: QueryBatch, top: int) -> np.ndarray:
        """Return a [query, paper] softmax over the retrieved candidates.

        A paper that was not retrieved, or that has nothing to do with the query, gets minus infinity.
        """
        rows, features = retrieve_candidates(
            queries, self._candidates, self._cocitations, self.encoder, self._n_papers, min_candidates=top
        )
        logits = forward(self._network_layers, stack_features(features)).astype(float)
        odds = np.exp(logits - logits.max(1, keepdims=True))
        softmax = odds / odds.sum(1, keepdims=True)
        is_related = np.take_along_axis(shares_words(queries.given, self._candidates), rows, 1)
        is_related |= np.any([features[name] > 0 for name in _RELATEDNESS_FEATURES], axis=0)
        probabilities = np.full((len(rows), self._n_papers), -np.inf)
        np.put_along_axis(probabilities, rows, np.where(is_related, softmax, -np.inf), 1)
        return probabilities

    def _closest_passages(self, rows: np.ndarray, given: GivenPapers, same: str | None) -> list[str]:
        """Return each paper's sentence that is most like the given paper, by meaning or else by its words."""
        lookup, profiles = self._profile_lookup, given.profiles
        closest = (
            {row: lookup.closest_sentence(row, profiles, same) for row in rows} if lookup and profiles else {}
        )
        passages = {
            row: self._results_store.excerpts(row)["passages"] for row in rows if not closest.get(row)
        }
        if passages:  # All are embedded at once, which is much faster.
            texts = self.encoder.tfidf(map(self.encoder.word_ids, chain.from_iterable(passages.values())))
            facets = [FACETS.index(same)] if same else range(len(FACETS))
            cosines = np.sum(
                [self.encoder.embed(texts, i) @ given.features.facets[i, 0] for i in facets], axis=0
            )
            ends = np.cumsum([len(sentences) for sentences in passages.values()])
            for (row, sentences), values in zip(passages.items(), np.split(cosines, ends[:-1]), strict=True):
                closest[row] = sentences[int(values.argmax())]
        return [closest[row] or "" for row in rows]


def _best(scores: np.ndarray, top: int, excluded_rows: Sequence[int]) -> Ranking:
    """Return the best rows and their scores, without the excluded rows and those at minus infinity."""
    rows = np.sort(top_k_columns(scores[None], top + len(excluded_rows))[0])
    rows = rows[np.argsort(-scores[rows], kind="stable")]
    rows = rows[~np.isin(rows, excluded_rows) & np.isfinite(scores[rows])][:top]
    return rows, scores[rows].astype(float)
