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
CONTRIBUTION_NAMES = (*THEMES, "the works that it cites")  # The text's contribution follows these.


def expand_features(features: np.ndarray, mean: np.ndarray, inverse_std: np.ndarray) -> np.ndarray:
    """Return the features' z-scores, then their absolute values, so that an effect may bend at the mean."""
    z_scores = np.clip((features - mean) * inverse_std, -MAX_Z_SCORE, MAX_Z_SCORE)
    return np.hstack([np.nan_to_num(z_scores), np.nan_to_num(np.abs(z_scores), nan=TYPICAL_DISTANCE)])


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
        return np.column_stack([*by_theme, works, text]) - self.baseline

    def section_contributions(
        self, design: Design, paper: int, text: HashedText, vocabulary: Vocabulary
    ) -> np.ndarray:
        """Split the text's contribution to a paper's score by section. Title and abstract are the first.

        A term's contribution is shared equally among its occurrences. `paper` is a row of `design`.
        """
        entries = slice(design.text.indptr[paper], design.text.indptr[paper + 1])
        columns = design.text.indices[entries]
        values = design.text.data[entries].astype(float)

        # Two parts of the text make a section: the title and the abstract, or a heading and what is under it.
        n_parts = len(text.bounds) - 1
        n_sections = n_parts // 2
        word_sections = np.repeat(np.arange(n_parts) // 2, np.diff(text.bounds))

        # Each occurrence of a term has a section, and an entry in the paper's TF-IDF vector if it is known.
        terms_by_length = text.terms(NGRAMS)
        sections = np.concatenate([word_sections[: len(terms)] for terms in terms_by_length])
        term_columns = vocabulary.columns[np.concatenate(terms_by_length)]
        term_entries = np.searchsorted(columns, term_columns)
        is_known = np.append(columns, -1)[term_entries] == term_columns
        term_entries = term_entries[is_known]
        sections = sections[is_known]
        shares = values[term_entries] / np.bincount(term_entries)[term_entries]
        totals = np.bincount(sections, shares * self.text_coefficients[columns[term_entries]], n_sections)

        # The text's baseline is split by each section's share of the vector's squared length.
        if len(term_entries):
            section_weights = np.bincount(sections, shares * values[term_entries], n_sections)
        else:
            section_weights = np.eye(n_sections)[0]
        return totals - self.baseline[-1] * section_weights
