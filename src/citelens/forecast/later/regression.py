"""Regress the citations that papers of one age have still to come on their forecasts and citations so far.

Suppose that a paper's citation rate is exponentially distributed around its first-day forecast, and that it
has n citations where e were expected by now. Bayes' rule then multiplies the forecast by (1 + n) / (1 + e).
This negative binomial regression has that rule as its prior, and learns from earlier papers how much weight
the forecast and that ratio deserve, and how the spread narrows as citations come in.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import digamma

# The Gaussian priors, as means and standard deviations. Few papers leave the parameters near these means.
MEAN_PRIOR = (np.array([0.0, 1.0, 1.0]), np.array([1.0, 0.5, 0.5]))
SHAPE_PRIOR = (np.array([0.0, 0.5]), np.array([1.0, 0.5]))
MAX_STEPS = 50
MAX_STEP_SIZE = 0.5  # No parameter moves further in one step, which keeps a poor start from diverging.
TOLERANCE = 1e-4


class Inputs(NamedTuple):
    """What is known of some papers at one age. Each array has a value for each paper."""

    first_day: np.ndarray  # the first-year citations that the first-day forecast expected
    so_far: np.ndarray  # the citations known at that age
    share_so_far: np.ndarray | float  # the share of a first year's citations that is usually known by then

    def mean_features(self) -> np.ndarray:
        """Return the [paper, feature] matrix of which the log mean is a linear function."""
        ratio = (1 + self.so_far) / (1 + self.share_so_far * self.first_day)
        return np.column_stack([np.ones(len(ratio)), np.log(self.first_day), np.log(ratio)])

    def shape_features(self) -> np.ndarray:
        """Return the [paper, feature] matrix of which the log shape is a linear function."""
        return np.column_stack([np.ones(len(self.so_far)), np.log1p(self.so_far)])


class Regression(NamedTuple):
    """The fitted regression. A count's variance is mean + mean**2 / shape."""

    mean_coefficients: np.ndarray
    shape_coefficients: np.ndarray

    def predict(self, inputs: Inputs, exposure: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """Return the means and shapes of the further citations, over this share of a first year's."""
        means = exposure * np.exp(inputs.mean_features() @ self.mean_coefficients)
        return means, np.exp(inputs.shape_features() @ self.shape_coefficients)


PRIOR = Regression(MEAN_PRIOR[0], SHAPE_PRIOR[0])


def fit(inputs: Inputs, gains: np.ndarray, exposure: np.ndarray, weights: np.ndarray) -> Regression:
    """Return the maximum a posteriori estimate, given the citations that the papers gained after that age.

    `exposure` is the share of a first year's citations that usually falls between that age and each paper's
    present one, so a paper whose year is not over counts as censored. The fit is by Fisher scoring, since it
    runs while a question is answered, and importing an optimiser would take longer than all its steps.
    """
    mean_features, shape_features = inputs.mean_features(), inputs.shape_features()
    model = PRIOR
    for _ in range(MAX_STEPS):
        means, shapes = model.predict(inputs, exposure)
        shrinkage = shapes / (shapes + means)
        # These are the log likelihood's derivatives by the log mean and by the log shape.
        by_mean = (gains - means) * shrinkage
        by_shape = shapes * (digamma(gains + shapes) - digamma(shapes) + np.log(shrinkage)) - by_mean
        mean_step = _step(
            model.mean_coefficients, mean_features, weights * by_mean, weights * means * shrinkage, MEAN_PRIOR
        )
        # The shape's Fisher information has no closed form, so the squared derivative stands for it.
        shape_step = _step(
            model.shape_coefficients, shape_features, weights * by_shape, weights * by_shape**2, SHAPE_PRIOR
        )
        model = Regression(model.mean_coefficients + mean_step, model.shape_coefficients + shape_step)
        if max(np.abs(mean_step).max(), np.abs(shape_step).max()) < TOLERANCE:
            break
    return model


def _step(
    coefficients: np.ndarray,
    features: np.ndarray,
    derivatives: np.ndarray,
    information: np.ndarray,
    prior: tuple[np.ndarray, np.ndarray],
) -> np.ndarray:
    """Return one step of Fisher scoring, from each paper's derivative and information."""
    prior_means, prior_stds = prior
    gradient = features.T @ derivatives - (coefficients - prior_means) / prior_stds**2
    step = np.linalg.solve((features.T * information) @ features + np.diag(prior_stds**-2), gradient)
    return step / max(1, np.abs(step).max() / MAX_STEP_SIZE)
