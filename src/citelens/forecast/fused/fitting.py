"""Fit one month's linear model: its target, its papers' weights, and the ridge over its three blocks."""

import numpy as np
import pandas as pd

from citelens.config.forecast import Fused
from citelens.forecast.fused.design import Design
from citelens.forecast.fused.linear import Linear, standardise
from citelens.forecast.imputation import YEAR
from citelens.forecast.ridge import Block, solve
from citelens.forecast.subsets import Subset
from citelens.io.cache import Cache, cache_key
from citelens.io.costs import Stopwatch
from citelens.io.progress import log
from citelens.text.matrices import Matrix
from citelens.text.months import format_month

COHORT_MONTHS = 3


def fit(
    design: Design, subset: Subset, settings: Fused, used: np.ndarray, cache: Cache, content: str
) -> Linear:
    """`used` marks the features that may have a weight. `content` stamps the training papers' design."""
    design, rows = design.part(subset.train[0], subset.train[-1] + 1), subset.train - subset.train[0]
    weights, target = np.zeros((2, len(design.features)), np.float32)
    weights[rows], target[rows] = _trust(subset.ages, settings.half_life), _target(subset)
    known = np.ma.masked_invalid(design.features[rows])
    centre, spread = (own.filled(0).astype(np.float32) for own in (known.mean(0), known.std(0)))
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=used & (spread > 1e-6))
    blocks = [
        Block(
            Matrix(standardise(design.features, centre, scale), dtype=np.float32),
            settings.feature_weight / used.sum(),
        ),
        Block(design.works, settings.reference_weight),
        Block(design.text),
    ]
    weighing = settings.model_dump(exclude={"encoder"})
    key = cache_key("forecast.fused", content, weighing, used, weights, target)
    if entry := cache.get(key):
        (dual,) = entry
    else:
        stopwatch = Stopwatch()
        dual = solve(blocks, target, weights, settings.penalty)
        cache.put(key, [dual], stopwatch.lap())
        log.debug("fitted %s", format_month(subset.month))
    found = [block.coefficients(dual) for block in blocks]
    model = Linear(centre, scale, found[0], found[1], found[2], usual=np.zeros(1))
    return model._replace(usual=np.average(model.parts(design), 0, weights))


def _trust(ages: np.ndarray, half_life: float) -> np.ndarray:
    """A young paper's label is partly a guess, and an old paper's field has moved on."""
    stale = np.maximum(ages - max(YEAR, ages.min()), 0)
    return np.minimum(ages / YEAR, 1) ** 1.5 * 0.5 ** (stale / half_life)


def _target(subset: Subset) -> np.ndarray:
    """Half rank and half log count, against papers of like age, so that the field's growth is not learned."""
    target, cohorts = np.zeros(len(subset.labels)), (subset.ages - 1) // COHORT_MONTHS
    for cohort in np.unique(cohorts):
        labels = subset.labels[cohorts == cohort]
        mixed = (3 * pd.Series(labels).rank().to_numpy() / len(labels) + labels) / 2
        target[cohorts == cohort] = mixed - mixed.mean()
    return target
