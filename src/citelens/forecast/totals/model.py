"""The complete model of citation totals: how it forecasts and explains citations, and how it is saved.

The corpus's papers are split into folds. Each fold has a regression that has seen none of its totals, and
which scores its papers. One further regression has seen all totals, and scores every other paper.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd

from citelens.forecast.fused.history import AUTHORS
from citelens.forecast.fused.model import TITLE_AND_ABSTRACT
from citelens.forecast.fused.negative_binomial import NegativeBinomial
from citelens.forecast.totals.design import Columns, Part
from citelens.forecast.totals.inputs import THEMES
from citelens.forecast.totals.linear import LinearModel
from citelens.io import store

N_FOLDS = 5
NO_FOLD = N_FOLDS  # This is the number of the regression for papers outside the corpus.
MIN_CONTRIBUTION = 1e-6  # A smaller one is rounding, as from an input that all papers share.
_COUNT_COLUMNS = ["expected", "low", "high", "top_chance"]
_PLAIN_FIELDS = ("slope", "recent_scores", "min_known_share")  # These are saved as they are.


def folds_of(paper_ids: Sequence[str]) -> np.ndarray:
    """Return each corpus paper's fold. It goes by the id, so that it stays the same as the corpus grows."""
    return np.array([crc32(paper_id.encode()) % N_FOLDS for paper_id in paper_ids], int)


def cross_fitted_contributions(
    regressions: Sequence[LinearModel], design: dict[str, Part], folds: np.ndarray
) -> np.ndarray:
    """Return [paper, theme]: the contributions to each paper's score by the regression of its fold."""
    contributions = np.zeros((len(folds), len(THEMES)))
    for fold in np.unique(folds):
        contributions[folds == fold] = regressions[fold].contributions(design, len(folds))[folds == fold]
    return contributions


class TotalsModel(NamedTuple):
    """All that was learned from the totals."""

    columns: Columns
    regressions: list[LinearModel]  # by fold, and last that of NO_FOLD
    distribution: NegativeBinomial | None  # None if no counts tell of the first year
    slope: float  # the change in the log of the citations per unit of a regression's score
    recent_scores: np.ndarray  # the sorted cross-fitted scores of the newest papers
    min_known_share: float  # A paper is out of domain if a smaller share of its terms is known.

    def forecast(self, design: dict[str, Part], folds: np.ndarray) -> pd.DataFrame:
        """Return the papers' forecast columns, as an answer has them.

        `score` is the predicted log(first-year citations + 1). Without a distribution it is the regression's
        score, and the counts are missing. `baseline` times the factors of the `reasons` is `expected`.
        """
        contributions = cross_fitted_contributions(self.regressions, design, folds)
        scores = contributions.sum(1)
        without_authors = self._figures(scores - contributions[:, THEMES.index(AUTHORS)])
        reasons = [
            self._reasons(design, paper, self.regressions[fold], contributions[paper])
            for paper, fold in enumerate(folds)
        ]
        return self._figures(scores).assign(
            baseline=np.exp(self.distribution.intercept) if self.distribution else np.nan,
            **without_authors[["score", "expected", "percentile"]].add_suffix("_without_authors"),
            reasons=pd.Series(reasons, dtype=object),
        )

    def _figures(self, scores: np.ndarray) -> pd.DataFrame:
        """Return the columns that follow from the regressions' scores alone."""
        if self.distribution:
            table = self.distribution.forecast(scores).rename(columns={"prediction": "score"})
        else:
            table = pd.DataFrame({"score": scores} | dict.fromkeys(_COUNT_COLUMNS, np.nan))
        percentiles = 100 * np.searchsorted(self.recent_scores, scores) / len(self.recent_scores)
        return table.astype({"low": "Int64", "high": "Int64"}).assign(percentile=percentiles)

    def _reasons(
        self, design: dict[str, Part], paper: int, regression: LinearModel, contributions: np.ndarray
    ) -> list[dict[str, Any]]:
        """Return a paper's reasons that have any effect, largest first."""
        by_size = sorted(zip(THEMES, contributions.tolist(), strict=True), key=lambda pair: -abs(pair[1]))
        return [
            {
                "kind": "section" if theme == TITLE_AND_ABSTRACT else "feature",
                "name": theme,
                "section": 0 if theme == TITLE_AND_ABSTRACT else None,
                "factor": float(np.exp(self.slope * contribution)),
                "details": regression.details(design, paper, theme, np.sign(contribution)),
            }
            for theme, contribution in by_size
            if abs(contribution) > MIN_CONTRIBUTION
        ]

    def save(self, folder: Path) -> None:
        """Write the model, with each regression in a folder of its number."""
        values = {field: getattr(self, field) for field in _PLAIN_FIELDS} | {
            "distribution": self.distribution
        }
        store.save(folder, values | self.columns.contents())
        for fold, regression in enumerate(self.regressions):
            store.save(folder / str(fold), regression.contents())

    @classmethod
    def load(cls, folder: Path) -> "TotalsModel":
        """Return the model that was saved in the folder."""
        saved = store.load(folder)
        return cls(
            Columns.from_contents(saved),
            [LinearModel.from_contents(store.load(folder / str(fold))) for fold in range(NO_FOLD + 1)],
            NegativeBinomial(*saved["distribution"]) if saved["distribution"] else None,
            **{field: saved[field] for field in _PLAIN_FIELDS},
        )
