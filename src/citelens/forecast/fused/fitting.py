"""Fit the `fused` forecaster's weighted ridge regression for one month.

The inputs are three blocks of columns: dense features, the TF-IDF of cited works, and the TF-IDF of the text.
A *subset* names the month's training papers by their rows in the corpus, with their ages in months and their
labels. A label is log(first-year citations + 1), and is partly imputed for a paper under a year old.
"""

import numpy as np
import pandas as pd

from citelens.config.forecast import Fused
from citelens.forecast.fused.design import Design
from citelens.forecast.fused.linear import LinearModel, expand_features
from citelens.forecast.imputation import YEAR
from citelens.forecast.ridge import Block, solve
from citelens.forecast.subsets import Subset
from citelens.io.cache import Cache, cache_key
from citelens.io.costs import Stopwatch
from citelens.io.progress import log
from citelens.text.matrices import Matrix
from citelens.text.months import format_month

COHORT_MONTHS = 3  # A paper's target compares it with the papers in the same band of ages, of this width.
MIN_STD = 1e-6  # A feature that varies less is taken as constant, and gets no coefficient.


def fit(
    design: Design,
    subset: Subset,
    settings: Fused,
    feature_mask: np.ndarray,
    cache: Cache,
    design_fingerprint: str,
) -> LinearModel:
    """Return the model that is fitted on the subset's training papers. `design` has the inputs, by row.

    `feature_mask` marks the features that may have a coefficient. `design_fingerprint` identifies the
    training papers' inputs in the cache.
    """
    # A slice of rows needs no copy. The papers in it that are not training papers get the weight 0.
    design = design.slice(subset.train[0], subset.train[-1] + 1)
    rows = subset.train - subset.train[0]
    weights = np.zeros(len(design.features), np.float32)
    weights[rows] = sample_weight(subset.ages, settings.half_life)
    target = np.zeros(len(design.features), np.float32)
    target[rows] = regression_target(subset)

    observed = np.ma.masked_invalid(design.features[rows])
    mean = observed.mean(0).filled(0).astype(np.float32)
    std = observed.std(0).filled(0).astype(np.float32)
    inverse_std = np.divide(1, std, out=np.zeros_like(std), where=feature_mask & (std > MIN_STD))
    features = Matrix(expand_features(design.features, mean, inverse_std), dtype=np.float32)
    feature_block = Block(features, settings.feature_weight / feature_mask.sum())
    work_block = Block(design.works, settings.reference_weight)
    text_block = Block(design.text)

    # The cache holds the dual solution, which has one number per paper and so is small.
    ridge_settings = settings.model_dump(exclude={"encoder"})
    key = cache_key("forecast.fused", design_fingerprint, ridge_settings, feature_mask, weights, target)
    if entry := cache.get(key):
        (dual,) = entry
    else:
        stopwatch = Stopwatch()
        blocks = [feature_block, work_block, text_block]
        dual = solve(blocks, target, weights, settings.penalty, "forecast.fused.penalty")
        cache.put(key, [dual], stopwatch.lap())
        log.debug("fitted %s", format_month(subset.month))
    model = LinearModel(
        feature_mean=mean,
        feature_inverse_std=inverse_std,
        feature_coefficients=feature_block.coefficients(dual),
        work_coefficients=work_block.coefficients(dual),
        text_coefficients=text_block.coefficients(dual),
        baseline=np.zeros(1),
    )
    return model._replace(baseline=np.average(model.contributions(design), axis=0, weights=weights))


def sample_weight(ages: np.ndarray, half_life: float) -> np.ndarray:
    """Return each training paper's weight, which rises until it is a year old and then decays.

    A young paper's label is partly a guess, and an old paper's field has moved on.
    """
    months_past_peak = np.maximum(ages - max(YEAR, ages.min()), 0)
    return np.minimum(ages / YEAR, 1) ** 1.5 * 0.5 ** (months_past_peak / half_life)


def regression_target(subset: Subset) -> np.ndarray:
    """Return each training paper's target: half its rank, scaled to 0 to 3, and half its log count.

    Both are relative to the papers of like age, so that the field's growth is not learned.
    """
    target = np.zeros(len(subset.labels))
    cohorts = (subset.ages - 1) // COHORT_MONTHS
    for cohort in np.unique(cohorts):
        labels = subset.labels[cohorts == cohort]
        scaled_ranks = 3 * pd.Series(labels).rank().to_numpy() / len(labels)
        mixed = (scaled_ranks + labels) / 2
        target[cohorts == cohort] = mixed - mixed.mean()
    return target
