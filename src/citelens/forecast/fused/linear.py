"""Score papers with the `fused` forecaster's fitted linear model, and attribute each score exactly.

The inputs (a `Design`) are dense features, the TF-IDF of the cited works and the TF-IDF of the text. A score
splits into one contribution for each *theme*, which is a group of related features, one for the cited works
and one for the text. The text's splits further by section. A *term* is a hashed word or word pair.
"""

from typing import NamedTuple

import numpy as np

from citelens.forecast.fused.design import NGRAMS, Design
from citelens.forecast.fused.history import THEMES
from citelens.forecast.terms import HashedText
from citelens.forecast.vocabulary import Vocabulary

MAX_Z_SCORE = 4  # A feature is clipped at this many standard deviations from its mean.
TYPICAL_DISTANCE = 0.75  # A missing feature is taken to be this many standard deviations from its mean.
WORKS = "the works that it cites"
CONTRIBUTION_NAMES = (*THEMES, WORKS)  # The text's contribution follows these.


def expand_features(features: np.ndarray, mean: np.ndarray, inverse_std: np.ndarray) -> np.ndarray:
    """Return the features' z-scores, then their absolute values, so that an effect may bend at the mean."""
    z_scores = np.clip((features - mean) * inverse_std, -MAX_Z_SCORE, MAX_Z_SCORE)
    return np.hstack([np.nan_to_num(z_scores), np.nan_to_num(np.abs(z_scores), nan=TYPICAL_DISTANCE)])


class TermOccurrences(NamedTuple):
    """The places in one paper's text of the terms that the model knows. Each array has a value for each."""

    term: np.ndarray
    start: np.ndarray  # the position of its first word
    length: np.ndarray  # in words
    section: np.ndarray  # 0 is the title and abstract
    contribution: np.ndarray  # to the score: an equal share of the term's
    weight: np.ndarray  # its share of the squared length of the paper's TF-IDF vector


class LinearModel(NamedTuple):
    """A fitted ridge regression, under which the average training paper scores 0."""

    feature_mean: np.ndarray  # [feature]
    feature_inverse_std: np.ndarray  # [feature], 0 for one that is constant or not used
    feature_coefficients: np.ndarray  # [2 * feature], for the columns of `expand_features`
    work_coefficients: np.ndarray  # [work]
    text_coefficients: np.ndarray  # [term]
    baseline: np.ndarray  # [contribution]: those of the average training paper

    def contributions(self, design: Design) -> np.ndarray:
        """Return [paper, contribution]: CONTRIBUTION_NAMES, then the text. Each row adds up to a score."""
        expanded = expand_features(design.features, self.feature_mean, self.feature_inverse_std)
        products = expanded * self.feature_coefficients
        column_themes = np.tile(design.themes, 2)
        by_theme = [products[:, column_themes == theme].sum(1) for theme in range(len(THEMES))]
        works = design.works @ self.work_coefficients
        text = design.text @ self.text_coefficients
        contributions = np.column_stack([*by_theme, works, text]) - self.baseline
        # A paper whose references are unknown is taken to cite works of average effect.
        contributions[~design.has_references(), CONTRIBUTION_NAMES.index(WORKS)] = 0
        return contributions

    def feature_contributions(self, design: Design) -> np.ndarray:
        """Return [paper, feature]: what each feature adds to the score, beyond what a missing value would."""
        expanded = expand_features(design.features, self.feature_mean, self.feature_inverse_std)
        linear, absolute = np.hsplit(expanded * self.feature_coefficients, 2)
        return linear + absolute - TYPICAL_DISTANCE * np.split(self.feature_coefficients, 2)[1]

    def term_occurrences(
        self, design: Design, paper: int, text: HashedText, vocabulary: Vocabulary
    ) -> TermOccurrences:
        """Split the text's contribution to a paper's score among its words. `paper` is a row of `design`."""
        entries = slice(design.text.indptr[paper], design.text.indptr[paper + 1])
        columns = design.text.indices[entries]
        values = design.text.data[entries].astype(float)

        # Two parts of the text make a section: the title and the abstract, or a heading and what is under it.
        word_sections = np.repeat(np.arange(len(text.bounds) - 1) // 2, np.diff(text.bounds))
        terms_by_length = text.terms(NGRAMS)
        terms = np.concatenate(terms_by_length)
        starts = np.concatenate([np.arange(len(of_length)) for of_length in terms_by_length])
        lengths = np.repeat(np.arange(1, NGRAMS + 1), list(map(len, terms_by_length)))

        # A term is known if it has an entry in the paper's TF-IDF vector.
        entry_of_column = np.full(design.text.shape[1], -1, np.int32)
        entry_of_column[columns] = np.arange(len(columns))
        term_entries = entry_of_column[vocabulary.columns[terms]]
        is_known = term_entries >= 0
        term_entries, starts = term_entries[is_known], starts[is_known]
        shares = values[term_entries] / np.bincount(term_entries)[term_entries]
        return TermOccurrences(
            term=terms[is_known],
            start=starts,
            length=lengths[is_known],
            section=word_sections[starts],
            contribution=shares * self.text_coefficients[columns[term_entries]],
            weight=shares * values[term_entries],
        )

    def section_contributions(self, terms: TermOccurrences, n_sections: int) -> np.ndarray:
        """Return the text's contribution to a paper's score by section. Title and abstract are the first."""
        totals = np.bincount(terms.section, terms.contribution, n_sections)
        # The text's baseline is split by each section's share of the vector's squared length.
        if len(terms.section):
            section_weights = np.bincount(terms.section, terms.weight, n_sections)
        else:
            section_weights = np.eye(n_sections)[0]
        return totals - self.baseline[-1] * section_weights
