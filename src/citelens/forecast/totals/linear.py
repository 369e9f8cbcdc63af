"""Score papers with a ridge regression on citation totals, and attribute each score exactly to its themes.

A score is in standard deviations among papers of like age, and the average training paper has 0. An input
that a paper lacks, as a draft lacks a venue, adds nothing to its score.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from citelens.forecast.totals.design import Part
from citelens.forecast.totals.inputs import THEMES

MAX_DETAILS = 3  # A reason names this many of the words, works or names behind it.


class LinearModel(NamedTuple):
    """A fitted regression, by the names of the design's parts. Parts that it does not name have no effect."""

    coefficients: dict[str, np.ndarray]  # [column]
    baselines: dict[str, float]  # the part's mean product, over the training papers that have that input

    def contributions(self, design: dict[str, Part], n_papers: int) -> np.ndarray:
        """Return [paper, theme of THEMES]. Each row adds up to a score."""
        by_theme = np.zeros((n_papers, len(THEMES)))
        for name, coefficients in self.coefficients.items():
            part = design[name]
            centred = part.matrix @ coefficients - self.baselines[name]
            by_theme[:, THEMES.index(part.theme)] += np.where(part.is_known, centred, 0)
        return by_theme

    def details(self, design: dict[str, Part], paper: int, theme: str, sign: float) -> list[str]:
        """Return the names of the paper's terms that move its score most, in this theme and direction."""
        effects: dict[str, float] = defaultdict(float)
        for name, coefficients in self.coefficients.items():
            part = design[name]
            if part.theme != theme or part.names is None:
                continue
            entries = slice(*part.matrix.indptr[paper : paper + 2])
            products = sign * part.matrix.data[entries] * coefficients[part.matrix.indices[entries]]
            for term, product in zip(part.names[entries], products.tolist(), strict=True):
                effects[term] += product
        effects.pop("", None)
        if len(effects) == 1:  # A venue is named even if all of its effect is its distance from the average.
            return list(effects)
        strongest = sorted(effects, key=effects.__getitem__, reverse=True)[:MAX_DETAILS]
        return [term for term in strongest if effects[term] > 0]

    def contents(self) -> dict[str, Any]:
        """Return the arrays and numbers to save, by their keys."""
        return {"baselines": self.baselines} | self.coefficients

    @classmethod
    def from_contents(cls, contents: dict[str, Any]) -> "LinearModel":
        """Return the model whose `contents` were saved."""
        return cls({name: contents[name] for name in contents["baselines"]}, contents["baselines"])
