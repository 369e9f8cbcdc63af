"""Turn papers' inputs into the design matrix of the model of citation totals.

Its columns are the dense features' z-scores, and then each block's TF-IDF. Which columns there are,
and how they are scaled, is taken from the corpus's papers without regard to their totals.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from citelens.forecast.fused.attributes import select_terms
from citelens.forecast.fused.linear import MAX_Z_SCORE
from citelens.forecast.totals.inputs import BLOCKS, Inputs
from citelens.text.matrices import Matrix, row_indices
from citelens.text.tfidf import idf, tfidf_sharing_indices

FEATURE_KERNEL_WEIGHT = 0.005  # The penalty on each feature is divided by this.
MIN_STD = 1e-6  # A feature that varies less is taken as constant.
MIN_JUDGED_TERMS = 60  # A shorter text, such as a title alone, does not show whether it is in the field.


class Part(NamedTuple):
    """Some columns of the design matrix that share a theme and a penalty."""

    theme: str
    kernel_weight: float
    matrix: Matrix  # [paper, column]
    is_known: np.ndarray  # [paper]: whether it has this input. If not, it counts as average in it.
    names: np.ndarray | None  # [stored value]: what a reason calls it


def known_term_share(design: dict[str, Part]) -> np.ndarray:
    """Return the share of each title's and abstract's words and word pairs that have a column, or NaN."""
    matrix = design["word_pairs"].matrix
    n_terms = np.diff(matrix.indptr)
    n_known = np.bincount(row_indices(matrix), matrix.data != 0, len(n_terms))
    return np.where(n_terms >= MIN_JUDGED_TERMS, n_known / np.maximum(n_terms, 1), np.nan)


class Columns(NamedTuple):
    """The design matrix's columns. The blocks and features of themes that are switched off have none."""

    feature_mean: np.ndarray  # [feature]
    feature_inverse_std: np.ndarray  # [feature], 0 for one that is constant or switched off
    terms: dict[str, np.ndarray]  # by block, sorted. One further, last column stands for any other term.
    idf: dict[str, np.ndarray]  # by block

    @classmethod
    def fit(cls, inputs: Inputs, themes: Collection[str]) -> "Columns":
        """Return the columns for the corpus's inputs in these themes."""
        features = inputs.features
        std = features.std(ddof=0).fillna(0).to_numpy()
        is_used = features.columns.get_level_values(0).isin(list(themes)) & (std > MIN_STD)
        terms, weights = {}, {}
        for name, settings in BLOCKS.items():
            counts = inputs.blocks[name].counts
            if settings.theme not in themes:
                continue
            distinct, frequency = np.unique(counts.indices, return_counts=True)
            is_kept = frequency >= settings.min_papers
            terms[name] = distinct[is_kept]
            # An unseen term is like one that a single paper has. So an unknown author dilutes the known ones.
            weights[name] = idf(np.append(frequency[is_kept], 1), len(features), settings.min_papers)
        inverse_std = np.divide(1, std, out=np.zeros_like(std), where=is_used)
        return cls(features.mean().fillna(0).to_numpy(), inverse_std, terms, weights)

    def design(self, inputs: Inputs) -> dict[str, Part]:
        """Return the papers' design matrix in parts, by name: one for each feature and one for each block."""
        parts = {}
        for index, (theme, name) in enumerate(inputs.features.columns):
            if self.feature_inverse_std[index]:
                values = inputs.features[theme, name].to_numpy()
                z_scores = (values - self.feature_mean[index]) * self.feature_inverse_std[index]
                column = np.nan_to_num(z_scores).clip(-MAX_Z_SCORE, MAX_Z_SCORE)[:, None]
                matrix = Matrix(column, dtype=np.float32)
                parts[name] = Part(theme, FEATURE_KERNEL_WEIGHT, matrix, ~np.isnan(values), None)
        for name, terms in self.terms.items():
            counts, names = inputs.blocks[name]
            matrix = tfidf_sharing_indices(select_terms(counts, terms), self.idf[name])
            theme, kernel_weight, _ = BLOCKS[name]
            parts[name] = Part(theme, kernel_weight, matrix, np.diff(counts.indptr) > 0, names)
        return parts

    def contents(self) -> dict[str, Any]:
        """Return the arrays to save, by their keys."""
        contents = {"feature_mean": self.feature_mean, "feature_inverse_std": self.feature_inverse_std}
        contents |= {f"terms.{name}": terms for name, terms in self.terms.items()}
        return contents | {f"idf.{name}": weights for name, weights in self.idf.items()}

    @classmethod
    def from_contents(cls, contents: dict[str, Any]) -> "Columns":
        """Return the columns whose `contents` were saved."""
        names = [name for name in BLOCKS if f"terms.{name}" in contents]
        return cls(
            contents["feature_mean"],
            contents["feature_inverse_std"],
            {name: contents[f"terms.{name}"] for name in names},
            {name: contents[f"idf.{name}"] for name in names},
        )
