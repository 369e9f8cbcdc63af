"""Weigh what each sentence of a draft says about the works that it might lack.

A sentence may share words with a work or with the sentences that cite it elsewhere, may call it by its short
name, or may cite something that other papers list side by side with it.
"""

from collections import defaultdict

import numpy as np
from scipy import sparse

from citelens.parsing.markers import MASK
from citelens.query.suggestions.drafts import Draft, Sentence
from citelens.query.suggestions.works import Works
from citelens.search.aliases import name_before_marker, names_in_prose
from citelens.search.citing_sentences import ANCHOR_WORDS
from citelens.text.matrices import Matrix, incidence, scale_rows, top_k_per_row

SENTENCES_AT_ONCE = 256  # This many sentences' scores for all works are in memory at a time.
N_PER_SENTENCE = 5  # A sentence proposes this many works by its words, or the second number if it is alone.
N_FOR_CONTEXT = 60
N_PER_TERM = 150  # In proposing works for a whole draft, a term counts only for its best works, for speed.
PRIOR_LISTINGS = 2  # A share of a work's enumerations is shrunk as if it had this many more.
NEARBY_SENTENCES = 2  # The citations of this many sentences on each side count as nearby.
PLACEHOLDER_BONUS = 0.3


class SentenceEvidence:
    """The matches between one draft's sentences and the works.

    Attributes:
        cites: The [sentence, work] matrix of the draft's own citations.
        names: The short names in the draft that mean some work.
        uses: The [sentence, name] matrix of their uses.
        name_shares: The [name, work] matrix of each work's share of the votes for a name.
    """

    def __init__(self, works: Works, draft: Draft, named: list[set[int]]) -> None:
        """`named` has the works that each of the draft's references names."""
        self._works, self._draft = works, draft
        by_key: dict[str, set[int]] = defaultdict(set)
        for reference, found in zip(draft.references, named, strict=True):
            by_key[reference["key"]] |= found
        cited = [[work for key in sentence.keys for work in by_key[key]] for sentence in draft.sentences]
        self.cites = _incidence_of_lists(cited, works.n_works)
        self._has_placeholder = np.array([sentence.has_placeholder for sentence in draft.sentences])

        self._queries, self._term_weights, self._total_weights = works.weigh_words(
            [_query(sentence) for sentence in draft.sentences]
        )
        n_best = N_FOR_CONTEXT if draft.is_context else N_PER_SENTENCE
        pruned = self._term_weights if draft.is_context else top_k_per_row(self._term_weights, N_PER_TERM)
        blocks = (
            top_k_per_row(self._queries[start : start + SENTENCES_AT_ONCE] @ pruned, n_best)
            for start in range(0, len(draft.sentences), SENTENCES_AT_ONCE)
        )
        self._best_works = sparse.vstack(list(blocks), "csr")
        self._find_names()

    def retrieval_scores(self) -> np.ndarray:
        """Return a score for each work, by which to choose the candidates."""
        best = np.maximum(self._best_works.max(1).toarray().ravel(), 1e-6)
        factors = (1 + self._has_placeholder) / np.sqrt(best * self._total_weights)
        scores = scale_rows(self._best_works, factors) + self.uses @ self.name_shares
        scores += self._listed_with(self.cites)
        return scores.max(0).toarray().ravel()

    def features(self, chosen: np.ndarray, n_places: int) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Return the [work, place] positions of each work's best sentences, and its features in them."""
        words, by_cited = (
            (self._queries @ self._term_weights[:, works]).T.toarray()  # [work, sentence]
            for works in (chosen, np.unique(self.cites.indices))
        )
        best_candidate, best_cited = words.max(0, initial=1e-6), by_cited.max(0, initial=0)
        best = np.maximum(best_candidate, best_cited)
        in_best_sentence = words.max(1, keepdims=True, initial=1e-6)
        of_best = words / best
        shares = self.name_shares[:, chosen]
        named = self._name_feature(self.uses, shares)
        listed = self._listed_with(self.cites)[:, chosen].T.toarray()
        offsets = [
            offset for offset in range(-NEARBY_SENTENCES, NEARBY_SENTENCES + 1) if abs(offset) < len(best)
        ]
        listed_nearby = listed @ sparse.diags([1.0] * len(offsets), offsets, (len(best), len(best)))

        fit = of_best * np.sqrt(words / in_best_sentence)
        fit *= 1 + PLACEHOLDER_BONUS * self._has_placeholder
        fit += 0.5 * named + np.sqrt(listed) + 0.3 * np.sqrt(listed_nearby)
        places = np.argsort(-fit, axis=1, kind="stable")[:, :n_places]

        def in_place(values: np.ndarray) -> np.ndarray:
            return np.take_along_axis(values, places, 1)

        is_never_cited = (self._is_before_marker.T @ ~self._has_placeholder) == 0
        n_naming = (named > 0).sum(1, keepdims=True)
        return places, {
            "words": np.log1p(in_place(words)),
            "words, of the best": in_place(of_best),
            "words, of the total": in_place(words / self._total_weights),
            "words, of its best sentence": in_place(words) / in_best_sentence,
            "words, of the best candidate": in_place(words / best_candidate),
            "words, in its best sentence": np.log1p(in_best_sentence),
            "words, sentences won": np.log1p((of_best > 0.999).sum(1, keepdims=True)),
            "words, mean of the best": of_best.mean(1, keepdims=True),
            "best words": (best / self._total_weights)[places],
            "best words of a reference": (best_cited / best)[places],
            "named": in_place(named),
            "named, votes": np.log1p(in_place(self._name_feature(self.uses, self._name_votes[:, chosen]))),
            "named, never with a marker": in_place(
                self._name_feature(self.uses, scale_rows(shares, is_never_cited))
            ),
            "named before a marker": in_place(self._name_feature(self._is_before_marker, shares)),
            "named, first time": in_place((named > 0) & (np.cumsum(named > 0, 1) == 1)),
            "named, sentences": np.log1p(n_naming),
            "listed with its citations": np.sqrt(in_place(listed)),
            "listed with citations nearby": np.sqrt(in_place(listed_nearby)),
            "fit": in_place(fit),
            "fit, below its best": fit.max(1, keepdims=True) - in_place(fit),
        }

    def _find_names(self) -> None:
        """Look up the draft's short names, and note which sentences use each, and which before a marker."""
        before_markers = [
            [name_before_marker(anchor) for anchor in _anchors(sentence)]
            for sentence in self._draft.sentences
        ]
        used = [
            [*names_in_prose(sentence.text.replace(MASK, " ")), *(before if sentence.has_placeholder else [])]
            for sentence, before in zip(self._draft.sentences, before_markers, strict=True)
        ]
        distinct = dict.fromkeys(name for names in used for name in names if name)
        aliases = {name: found for name in distinct if (found := self._works.aliases(name))}
        self.names = list(aliases)
        columns = {name: column for column, name in enumerate(self.names)}
        self.uses, self._is_before_marker = (
            _incidence_of_lists(
                [[columns[name] for name in names if name in columns] for names in lists], len(columns)
            )
            for lists in (used, before_markers)
        )
        lines = [(columns[name], *alias) for name, found in aliases.items() for alias in found]
        name_numbers, works, votes, shares, _ = np.array(lines).reshape(-1, 5).T
        positions, shape = (name_numbers.astype(int), works.astype(int)), (len(columns), self._works.n_works)
        self.name_shares = Matrix((shares, positions), shape, np.float32)
        self._name_votes = Matrix((votes * shares, positions), shape, np.float32)

    def _listed_with(self, cites: Matrix) -> Matrix:
        """Return, as [sentence, work], the summed shares of its citations' enumerations that hold a work."""
        cited = np.unique(cites.indices)
        n_listings = self._works.n_listings[cited] + PRIOR_LISTINGS
        return cites[:, cited] @ scale_rows(self._works.side_by_side[cited], 1 / n_listings)

    @staticmethod
    def _name_feature(uses: Matrix, by_name: Matrix) -> np.ndarray:
        """Return, as [work, sentence], the sum of the [name, work] values over each sentence's names."""
        return (uses @ by_name).T.toarray()


def _anchors(sentence: Sentence) -> list[str]:
    """Return the few words before each of a sentence's markers."""
    return [" ".join(part.split()[-ANCHOR_WORDS:]) for part in sentence.text.split(MASK)[:-1]]


def _query(sentence: Sentence) -> str:
    """Return a sentence's words. Those just before a placeholder are given twice, so that they count more."""
    repeated = _anchors(sentence) if sentence.has_placeholder else []
    return " of ".join([sentence.text.replace(MASK, " of "), *repeated])  # A stop word parts two pairs.


def _incidence_of_lists(columns: list[list[int]], width: int) -> Matrix:
    rows = np.repeat(np.arange(len(columns)), list(map(len, columns)))
    return incidence(
        rows, np.array([column for row in columns for column in row], int), (len(columns), width)
    )
