"""Chebyshev series, exit times and Newton's method, on problems with known answers."""

from math import inf, pi

import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat.geometry.numerics.arrays import diagonal, total
from duallyflat.geometry.numerics.chebyshev import running_integral
from duallyflat.geometry.numerics.critical import critical_parameters
from duallyflat.geometry.numerics.exits import first_exit, time_to_zero
from duallyflat.geometry.numerics.newton import match_gradient
from duallyflat.geometry.numerics.roots import rising_roots


def test_a_running_integral_resolves_a_near_singularity():
    t = np.array([0.01, 0.3, 1])
    integral = running_integral(lambda t: 1 / (t + 1e-30), 1, 1e-14)
    assert_allclose(integral(t)[:, 0], np.log1p(t / 1e-30), 1e-13)


def test_every_critical_point_of_a_sine():
    places, natures = zip(*critical_parameters(np.sin, 0, 4 * pi), strict=True)
    assert_allclose(places, pi * (np.arange(4) + 0.5), 1e-12)
    assert natures == ("maximum", "minimum") * 2


def test_exit_times():
    assert time_to_zero([1, 3, 2], [0, -2, -1]) == 1.5
    assert time_to_zero([1, 0], [1, 0]) == inf
    assert first_exit(lambda t: np.sin(t) > -0.5, 100) == pytest.approx(7 * pi / 6, rel=1e-14)
    assert first_exit(lambda t: t < 200, 100) == inf


def test_newton_gives_nan_only_for_the_gradient_that_is_never_taken():
    def jet(x):
        return [total(np.exp(x)), np.exp(x), diagonal(np.exp(x))]

    target = np.array([(2, 1e-3), (-1, 1), (1e6, 5)])
    found = match_gradient(jet, lambda x: np.isfinite(total(x)), target, np.zeros((3, 2)), 100)
    assert_allclose(found[::2], np.log(target[::2]), 1e-13)
    assert np.isnan(found[1]).all()


def test_rising_roots_at_every_scale_and_where_there_is_none():
    roots, ends = np.array([1e-200, 0.3, 1e200, 5, 1e260]), np.array([1, 0.31, inf, 2, inf])

    def function(t, rows):
        return np.where(t < ends[rows], np.tanh(t / roots[rows] - 1), np.nan)

    ones = np.ones(len(roots))
    times, _, found = rising_roots(function, np.tanh(-ones), ones, 1e250 * ones, 1e-10 * ones)
    assert list(found) == [True, True, True, False, False]
    assert_allclose(times, [*roots[:3], 2, 1e250], 1e-15)
