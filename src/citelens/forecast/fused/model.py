"""One month's whole model, and its forecasts with their reasons."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from citelens.forecast.fused.design import Design
from citelens.forecast.fused.linear import PARTS, Linear
from citelens.forecast.fused.negative_binomial import NegativeBinomial
from citelens.forecast.terms import HashedText
from citelens.forecast.vocabulary import Vocabulary

TITLE_AND_ABSTRACT = "Title and abstract"


def encoder_residual(blend: np.ndarray, scores: np.ndarray, readings: np.ndarray | float) -> np.ndarray:
    """What an encoder's predictions add: the part that the scores do not foretell. NaN adds nothing."""
    level, slope, weight = blend
    return weight * np.nan_to_num(readings - level - slope * scores)


class Model(NamedTuple):
    linear: Linear
    counts: NegativeBinomial
    blend: np.ndarray  # for `news`
    recent: np.ndarray  # the sorted scores of the year's papers before the month
    term_holders: np.ndarray

    def contents(self) -> dict[str, Any]:
        own = {"blend": self.blend, "recent": self.recent, "term_holders": self.term_holders}
        return self.linear._asdict() | self.counts._asdict() | own

    @classmethod
    def of(cls, contents: dict[str, Any]) -> "Model":
        linear, counts = ([contents[name] for name in kind._fields] for kind in (Linear, NegativeBinomial))
        return cls(Linear(*linear), NegativeBinomial(*counts), *(contents[name] for name in cls._fields[2:]))

    def forecast(
        self,
        design: Design,
        texts: Sequence[HashedText],
        headings: Sequence[Sequence[str]],
        vocabulary: Vocabulary,
        readings: np.ndarray | float = np.nan,
    ) -> pd.DataFrame:
        """A reason's effect is the log of the factor by which it moves the expected count. They add up."""
        parts = self.linear.parts(design)
        encoder = encoder_residual(self.blend, parts.sum(1), readings)
        scores, reasons = parts.sum(1) + encoder, []
        for paper, (text, own) in enumerate(zip(texts, headings, strict=True)):
            sections = self.linear.sections(design, paper, text, vocabulary)
            found: list[tuple[str, str, int | None, float]]
            found = [("feature", name, None, part) for name, part in zip(PARTS, parts[paper], strict=False)]
            found.append(("feature", "the encoder's reading", None, encoder[paper]))
            found += [("section", name, i, sections[i]) for i, name in enumerate([TITLE_AND_ABSTRACT, *own])]
            reasons.append(
                [
                    {"kind": kind, "name": name, "section": place, "effect": float(self.counts.slope * part)}
                    for kind, name, place, part in sorted(found, key=lambda reason: -abs(reason[-1]))
                    if part
                ]
            )
        percentiles = 100 * np.searchsorted(self.recent, scores) / len(self.recent)
        return self.counts.forecast(scores).assign(percentile=percentiles, reasons=reasons)
