"""One month's complete `fused` model: how it forecasts and explains citations, and how it is saved.

A linear model scores each paper, a neural encoder's prediction may correct that score, and a negative
binomial distribution turns the result into a count of citations.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from citelens.forecast.fused.design import Design
from citelens.forecast.fused.details import Details
from citelens.forecast.fused.history import AUTHORS
from citelens.forecast.fused.linear import CONTRIBUTION_NAMES, LinearModel
from citelens.forecast.fused.negative_binomial import NegativeBinomial
from citelens.forecast.terms import HashedText
from citelens.forecast.vocabulary import Vocabulary

TITLE_AND_ABSTRACT = "Title and abstract"
# These map the fields' names to their keys in a saved model.
_LINEAR_KEYS = {
    "feature_mean": "centre",
    "feature_inverse_std": "scale",
    "feature_coefficients": "features",
    "work_coefficients": "works",
    "text_coefficients": "text",
    "baseline": "usual",
}
_DISTRIBUTION_KEYS = {
    "intercept": "level",
    "slope": "slope",
    "shape": "shape",
    "top_intercept": "top_level",
    "top_slope": "top_slope",
}


class EncoderBlend(NamedTuple):
    """How a neural encoder's prediction corrects the linear score. All zeros leave the score as it is."""

    intercept: np.float64  # of the regression of the encoder's predictions on the scores
    slope: np.float64  # of the same regression
    weight: np.float64  # of that regression's residual in the final score

    def correction(self, scores: np.ndarray, encoder_predictions: np.ndarray | float) -> np.ndarray:
        """Return the weighted part of the predictions that the scores do not explain. NaN gives 0."""
        return self.weight * np.nan_to_num(encoder_predictions - self.intercept - self.slope * scores)


class _Reason(NamedTuple):
    """One contribution to a paper's score."""

    kind: str  # "feature" or "section"
    name: str
    section: int | None  # 0 is the title and abstract
    contribution: float
    details: list[str]  # the authors, works or words behind it


class Model(NamedTuple):
    """All that was learned for one month."""

    linear: LinearModel
    distribution: NegativeBinomial
    blend: EncoderBlend
    recent_scores: np.ndarray  # the sorted scores of the papers of the year before the month
    document_frequency: np.ndarray  # [term]: among the earlier papers, for the TF-IDF of new ones

    def contents(self) -> dict[str, Any]:
        """Return the arrays and numbers to save, by their keys."""
        contents = {key: getattr(self.linear, field) for field, key in _LINEAR_KEYS.items()}
        contents |= {key: getattr(self.distribution, field) for field, key in _DISTRIBUTION_KEYS.items()}
        contents["blend"] = np.array(self.blend)
        contents["recent"] = self.recent_scores
        contents["term_holders"] = self.document_frequency
        return contents

    @classmethod
    def from_contents(cls, contents: dict[str, Any]) -> "Model":
        """Return the model whose `contents` were saved."""
        return cls(
            linear=LinearModel(**{field: contents[key] for field, key in _LINEAR_KEYS.items()}),
            distribution=NegativeBinomial(
                **{field: contents[key] for field, key in _DISTRIBUTION_KEYS.items()}
            ),
            blend=EncoderBlend(*contents["blend"]),
            recent_scores=contents["recent"],
            document_frequency=contents["term_holders"],
        )

    def forecast(
        self,
        design: Design,
        texts: Sequence[HashedText],
        headings: Sequence[Sequence[str]],
        vocabulary: Vocabulary,
        encoder_predictions: np.ndarray | float = np.nan,
        details: Details | None = None,
    ) -> pd.DataFrame:
        """Return a forecast for each paper, given its inputs, its text and its sections' headings.

        The columns are those of `NegativeBinomial.forecast` (prediction, expected, low, high, top_chance),
        the `percentile` among the last year's papers, and the `reasons`, largest first. A reason's effect is
        the log of the factor by which it moves the expected count, so effects add up. With `details`, each
        reason names what is behind it. The columns `..._without_authors` are those of the same paper by
        authors whose record is average.
        """
        contributions = self.linear.contributions(design)
        linear_scores = contributions.sum(1)
        corrections = self.blend.correction(linear_scores, encoder_predictions)
        all_reasons = []
        for paper, (text, paper_headings) in enumerate(zip(texts, headings, strict=True)):
            reasons = [_Reason("feature", "the encoder's reading", None, corrections[paper], [])]
            for name, contribution in zip(CONTRIBUTION_NAMES, contributions[paper], strict=False):
                named = details.of_feature(paper, name, np.sign(contribution)) if details else []
                reasons.append(_Reason("feature", name, None, contribution, named))
            terms = self.linear.term_occurrences(design, paper, text, vocabulary)
            by_section = self.linear.section_contributions(terms, 1 + len(paper_headings))
            words = details.of_sections(text, terms, by_section) if details else [[] for _ in by_section]
            for section, heading in enumerate([TITLE_AND_ABSTRACT, *paper_headings]):
                reasons.append(_Reason("section", heading, section, by_section[section], words[section]))
            all_reasons.append(self._reason_records(reasons))

        without_authors = linear_scores - contributions[:, CONTRIBUTION_NAMES.index(AUTHORS)]
        without_authors = without_authors + self.blend.correction(without_authors, encoder_predictions)
        anonymous = self._figures(without_authors)
        return self._figures(linear_scores + corrections).assign(
            reasons=all_reasons,
            score_without_authors=anonymous.prediction,
            expected_without_authors=anonymous.expected,
            percentile_without_authors=anonymous.percentile,
        )

    def _figures(self, scores: np.ndarray) -> pd.DataFrame:
        """Return the distribution's forecast for each score, and its percentile among the recent scores."""
        percentiles = 100 * np.searchsorted(self.recent_scores, scores) / len(self.recent_scores)
        return self.distribution.forecast(scores).assign(percentile=percentiles)

    def _reason_records(self, reasons: list[_Reason]) -> list[dict[str, Any]]:
        """Return the reasons that have any effect, largest first, as the forecasts' table holds them."""
        return [
            {
                "kind": reason.kind,
                "name": reason.name,
                "section": reason.section,
                "effect": float(self.distribution.slope * reason.contribution),
                "details": reason.details,
            }
            for reason in sorted(reasons, key=lambda reason: -abs(reason.contribution))
            if reason.contribution
        ]
