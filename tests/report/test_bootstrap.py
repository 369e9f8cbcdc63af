"""Checks the bootstrap against a plain one with the same draws."""

import numpy as np
import pandas as pd
import pytest

from citelens.report.bootstrap import N_RESAMPLES, grouped_means, interval, resampled_means


def test_the_interval_is_the_plain_percentile_bootstraps():
    values = np.random.default_rng(1).lognormal(size=50)
    means = values[np.random.default_rng(0).integers(50, size=(N_RESAMPLES, 50))].mean(1)
    np.testing.assert_array_equal(resampled_means(values), means)
    assert interval(means) == pytest.approx(np.percentile(means, [2.5, 97.5]))


def test_a_single_group_has_an_interval_without_width():
    assert interval(grouped_means(np.array([1.0, 3.0]), pd.Series(["a", "a"]))) == (2, 2)
