"""Weighted ridge regression on a design, by conjugate gradients, in time linear in the papers."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from scipy.stats import rankdata

from citelens.config.forecast import Fused
from citelens.forecast.fused.design import Design
from citelens.forecast.fused.linear import Linear, standardise
from citelens.forecast.imputation import YEAR
from citelens.forecast.subsets import Subset

COHORT_MONTHS = 3
TOLERANCE = 2e-3


def fit(design: Design, subset: Subset, settings: Fused, used: np.ndarray) -> Linear:
    """`used` marks the features that may have a weight."""
    design, rows = design.part(subset.train[0], subset.train[-1] + 1), subset.train - subset.train[0]
    weights, target = np.zeros((2, len(design.features)), np.float32)
    weights[rows], target[rows] = _trust(subset.ages, settings.half_life), _target(subset)
    known = np.ma.masked_invalid(design.features[rows])
    centre, spread = (own.filled(0).astype(np.float32) for own in (known.mean(0), known.std(0)))
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=used & (spread > 1e-6))
    blocks = [standardise(design.features, centre, scale), design.works, design.text]
    shares = [settings.feature_weight / used.sum(), settings.reference_weight, 1]
    root = np.sqrt(weights)
    level = root / np.linalg.norm(root)  # projected out, which fits the intercept

    def centred(values: np.ndarray) -> np.ndarray:
        return values - level * (level @ values)

    def primal(dual: np.ndarray) -> list[np.ndarray]:
        pull = root * centred(dual)
        return [np.float32(share) * (block.T @ pull) for share, block in zip(shares, blocks, strict=True)]

    def apply(dual: np.ndarray) -> np.ndarray:
        fitted = sum(block @ own for block, own in zip(blocks, primal(dual), strict=True))
        return centred(root * fitted) + np.float32(settings.penalty) * dual

    system = LinearOperator((len(root), len(root)), apply, dtype=np.float32)
    found = primal(cg(system, centred(root * target), rtol=TOLERANCE, maxiter=500)[0])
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
        mixed = (3 * rankdata(labels) / len(labels) + labels) / 2
        target[cohorts == cohort] = mixed - mixed.mean()
    return target
