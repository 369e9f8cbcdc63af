"""Score every paper of a corpus against a text, by its words and its meaning, and tell which papers fit.

A score is in the units of BM25. A short text, such as a need in everyday words, leans on the sentence
vectors, because its words are seldom those of the papers. A long one, such as a citing sentence, leans on its
words. The settings were chosen on the development queries of benchmarks/search.py.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from citelens.corpus.view import OUTSIDE
from citelens.query.results_store import ResultsStore
from citelens.query.vectors import PaperVectors
from citelens.search.aliases import Alias, index_aliases, look_up_alias, names_in_prose
from citelens.search.authors import AuthorIndex
from citelens.search.terms import find_hashes, fold
from citelens.search.word_index import FRONT_FIELDS, MAX_QUERY_WORDS, WordIndex, WordMatch
from citelens.text.matrices import normalize_rows
from citelens.text.names import normalize_text

if TYPE_CHECKING:
    from citelens.query.lens import Lens

PART = "search/retrieval"  # the folder in a snapshot

# Each pair of weights holds for texts of at most and of at least these numbers of words, without stop words.
SHORT_AND_LONG = (6, 10)
MEANING_WEIGHTS = (60, 12)
FEEDBACK_WEIGHTS = (60, 0)
FEEDBACK_PAPERS = 20  # The best papers' mean vector is a second query (pseudo-relevance feedback).
FEEDBACK_RANK_OFFSET = 3  # The paper of rank r counts 1 / (r + this) in that mean.
CITATION_WEIGHT = 0.5  # for the logarithm of a paper's citations
TITLE_WEIGHT = 50  # for the only title that holds all the words
ALL_WORDS_WEIGHT = 30  # for the only paper whose title and abstract do
ALIAS_WEIGHT = 10  # for the paper that a short name in the text means

# A paper's fit is its similarity in meaning plus this times the share of the words that it holds.
COVERAGE_WEIGHT = 0.2
# The best fit of an unrelated text grows with the corpus. It stays below the first number plus the second for
# each tenfold of papers.
MIN_BEST_FIT = (0.25, 0.05)
MIN_LISTED_FIT = 0.35  # Once some paper fits, so does any with this fit.
MIN_TOPIC_FIT = 0.45  # A paper with this fit is about the text.
# With feedback, a paper is about the text if its meaning, feedback and weighted coverage add up to a share of
# the best papers' sum, within bounds. So the field's own term asks for more than everyday words do.
TOPIC_COVERAGE_WEIGHT = 0.35
TOPIC_SHARE_OF_BEST = 0.6
TOPIC_BOUNDS = (0.67, 0.95)
MIN_OWN_TOPIC_FIT = 0.4  # It needs this much without feedback, which may drift to a neighbouring topic.
FULL_COVERAGE = 0.85  # A paper with this share of the words fits, whatever its meaning.
MIN_COVERAGE = 0.5  # To fit a short text by words alone, a paper must hold this share of them.
# A text of this many words also fits if the best score by words is this multiple of the sum of their IDFs.
MIN_SENTENCE_WORDS = 5
MIN_SENTENCE_SCORE = 1
MIN_SHARE_OF_BEST = 0.5  # Once some paper fits, so does any with this share of the best score by words.
# Some encoders give high cosines to any two texts. Texts that no corpus is all about show how high.
UNRELATED_TEXTS = ("a recipe for apple pie", "the rules of cricket", "a medieval cathedral")
FIRST_NON_LATIN = "\u0370"


class Relevance(NamedTuple):
    """How each paper matches one text."""

    scores: np.ndarray  # [paper]
    fits: np.ndarray  # [paper], whether it may be listed. None may if the corpus has nothing on the text.
    words: WordMatch
    meaning: np.ndarray | None  # [paper], 0 for an unrelated paper and 1 at most; None without vectors
    feedback: np.ndarray | None = None  # [paper], its likeness to the best papers, if many fit


class Retriever:
    """The words, names, authors and sentence vectors of one corpus. Each is loaded when first needed."""

    def __init__(self, results_store: ResultsStore) -> None:
        self._results_store = results_store
        self.is_stored = (results_store.snapshot.root / PART).is_dir()

    @cached_property
    def _contents(self) -> dict[str, Any]:
        """Return the stored arrays. If an older index lacks them, index the titles and abstracts now."""
        if self.is_stored:
            return self._results_store.part(PART)
        from citelens.search.retrieval import index_front_matter

        return index_front_matter(self._results_store.corpus)

    @cached_property
    def words(self) -> WordIndex:
        """Return the index of words, which can also score many texts at once."""
        return WordIndex(self._contents)

    @cached_property
    def authors(self) -> AuthorIndex:
        """Return the index of authors."""
        return AuthorIndex(self._results_store.table["authors"])

    @cached_property
    def vectors(self) -> PaperVectors | None:
        """Return the papers' sentence vectors, if the corpus has them."""
        return PaperVectors.open(self._results_store)

    @property
    def n_citations(self) -> np.ndarray:
        """Return how often each paper is cited."""
        return self._contents["n_citations"]

    @cached_property
    def _alias_table(self) -> dict[str, Any]:
        if self.is_stored:
            return self._contents
        titles = self._results_store.papers.title.fillna("").tolist()
        return index_aliases(titles, [""] * len(titles), [])

    def aliases(self, name: str) -> list[Alias]:
        """Return the papers that a short name may mean, the likeliest first."""
        return look_up_alias(self._alias_table, name)

    def is_cited_outside(self, title: str) -> bool:
        """Return whether some paper cites a work of this title that is not in the corpus."""
        if not self.is_stored:
            return False
        titles = self._contents["outside_titles"]
        return bool(find_hashes(titles, [normalize_text(title)])[0] < len(titles))

    def relevance(
        self, text: str, fields: Sequence[str] | None = None, n_papers: int | None = None
    ) -> Relevance:
        """Match a text against some fields, or all. With `n_papers`, later rows have no part in it."""
        words = self.words.match(text, fields, n_papers)
        n_papers = len(words.scores)
        scores = words.scores + TITLE_WEIGHT * _rarity_bonus(words.all_in("title"))
        scores += ALL_WORDS_WEIGHT * _rarity_bonus(words.all_in(*FRONT_FIELDS))
        if fields is None:
            scores += CITATION_WEIGHT * np.log1p(self.n_citations[:n_papers])
            scores += ALIAS_WEIGHT * self._alias_shares(text)[:n_papers]
        if self.vectors is None or not words.words or not n_papers:
            return Relevance(scores, _fits_by_words(text, words), words, None)

        papers = self.vectors.papers[:n_papers]
        meaning = similarity_in_meaning(self.vectors, text, n_papers)
        scores += np.interp(len(words.words), SHORT_AND_LONG, MEANING_WEIGHTS) * meaning
        fits = _fits(words, meaning) if _is_latin(text) else _fits_by_words(text, words)
        feedback_weight = np.interp(len(words.words), SHORT_AND_LONG, FEEDBACK_WEIGHTS)
        if not feedback_weight or fits.sum() <= FEEDBACK_PAPERS:
            return Relevance(scores, fits, words, meaning)
        feedback = _feedback(papers, np.where(fits, scores, -np.inf))
        return Relevance(scores + feedback_weight * feedback, fits, words, meaning, feedback)

    def _alias_shares(self, text: str) -> np.ndarray:
        """Return each paper's largest share of the votes for a short name in the text."""
        shares = np.zeros(self.words.n_papers)
        for name in names_in_prose(text)[:MAX_QUERY_WORDS]:
            for alias in self.aliases(name):
                if alias.row != OUTSIDE:
                    shares[alias.row] = max(shares[alias.row], alias.share)
        return shares


@lru_cache(maxsize=1)
def retriever_of(results_store: ResultsStore) -> Retriever:
    """Return the retriever of a store, which successive questions share."""
    return Retriever(results_store)


def topic_relevance(lens: "Lens", text: str, n_papers: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's score for a topic, and a mask of the papers that are about it.

    Only titles, abstracts and keywords count. With `n_papers`, the arrays have that length and depend on no
    later row, so they are what would have been known when that paper appeared.
    """
    relevance = retriever_of(lens.results_store).relevance(text, FRONT_FIELDS, n_papers)
    coverage = relevance.words.coverage
    if relevance.meaning is None or not _is_latin(text):
        is_about = coverage >= min(MIN_COVERAGE, MIN_SHARE_OF_BEST * coverage.max(initial=0))
        return relevance.scores, relevance.fits & is_about
    if relevance.feedback is None:
        is_about = relevance.meaning + COVERAGE_WEIGHT * coverage >= MIN_TOPIC_FIT
        return relevance.scores, relevance.fits & is_about
    own_fit = relevance.meaning + TOPIC_COVERAGE_WEIGHT * coverage
    fit = own_fit + relevance.feedback
    min_fit = np.clip(TOPIC_SHARE_OF_BEST * np.sort(fit)[-FEEDBACK_PAPERS:].mean(), *TOPIC_BOUNDS)
    is_about = (fit >= min_fit) & (own_fit >= MIN_OWN_TOPIC_FIT)
    return relevance.scores, is_about | relevance.words.all_in("title")


def similarity_in_meaning(vectors: PaperVectors, text: str, n_papers: int | None = None) -> np.ndarray:
    """Return a text's cosine with each paper, rescaled so that it is 0 for an unrelated text."""
    cosines = vectors.encode([text, *UNRELATED_TEXTS]) @ vectors.papers[:n_papers].T
    unrelated = max(0, cosines[1:].mean(1).min())
    return (cosines[0] - unrelated) / max(1 - unrelated, 1e-6)


def _rarity_bonus(mask: np.ndarray) -> np.ndarray:
    """Return 1 for the only paper in a mask, and less for each of many, whose words name a broad topic."""
    return mask / np.sqrt(max(1, mask.sum()))


def _fits(words: WordMatch, meaning: np.ndarray) -> np.ndarray:
    """Return a mask of the papers that fit a text by meaning or by words."""
    fit = meaning + COVERAGE_WEIGHT * words.coverage
    has_all_words = words.coverage >= FULL_COVERAGE
    min_best_fit = MIN_BEST_FIT[0] + MIN_BEST_FIT[1] * np.log10(len(fit))
    if fit.max() >= min_best_fit or _is_matched_sentence(words):
        has_enough_words = (words.coverage >= MIN_COVERAGE) | (len(words.words) >= MIN_SENTENCE_WORDS)
        is_close = fit >= min(MIN_LISTED_FIT, min_best_fit)
        return has_all_words | is_close | (has_enough_words & _is_near_best(words))
    return has_all_words


def _fits_by_words(text: str, words: WordMatch) -> np.ndarray:
    """Return a mask of the papers that fit a text by its words alone."""
    if not _is_latin(text):  # Other scripts have no stems or stop words here, so fewer of their words match.
        return words.scores > 0
    return _is_near_best(words) & (
        words.coverage.max(initial=0) >= MIN_COVERAGE or _is_matched_sentence(words)
    )


def _is_matched_sentence(words: WordMatch) -> bool:
    """Return whether a text is long, and some paper matches its words strongly."""
    is_strong = words.scores.max(initial=0) >= MIN_SENTENCE_SCORE * words.idf.sum()
    return len(words.words) >= MIN_SENTENCE_WORDS and bool(is_strong)


def _is_near_best(words: WordMatch) -> np.ndarray:
    """Return a mask of the papers whose score by words is near the best."""
    return words.scores > MIN_SHARE_OF_BEST * words.scores.max(initial=0)


def _is_latin(text: str) -> bool:
    """Return whether most letters are Latin. An English encoder finds all texts of another script alike."""
    letters = list(filter(str.isalpha, fold(text)))
    return 2 * sum(letter < FIRST_NON_LATIN for letter in letters) >= len(letters)


def _feedback(papers: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return each paper's mean cosine with the best papers, without what all papers have in common."""
    mean = papers.mean(0)
    best = np.argsort(-scores, kind="stable")[:FEEDBACK_PAPERS]
    weights = 1 / (FEEDBACK_RANK_OFFSET + np.arange(len(best), dtype=np.float32))
    query = weights @ normalize_rows(papers[best] - mean) / weights.sum()
    # The papers have length 1, so their lengths around the mean need no centred copy of them.
    lengths = np.sqrt(np.maximum(1 - 2 * (papers @ mean) + mean @ mean, 1e-6))
    return (papers @ query - mean @ query) / lengths
