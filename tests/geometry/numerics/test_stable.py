"""Elementary functions and log Γ against mpmath, where the textbook forms cancel."""

import mpmath as mp
import numpy as np
import pytest

from duallyflat.geometry.numerics.log_gamma import remainder, rise
from duallyflat.geometry.numerics.stable import entropy_gap, exp_gap, log_ratio, ratio_gap
from tests.support.textbook import error

STEPS = [sign * size for size in (1e-14, 1e-7, 0.03, 0.033, 0.9) for sign in (1, -1)]


@pytest.fixture(autouse=True)
def many_digits():
    with mp.workdps(80):
        yield


@pytest.mark.parametrize(
    ("function", "exact"),
    [
        (log_ratio, lambda a, b: mp.log(a / b)),
        (ratio_gap, lambda a, b: a / b - 1 - mp.log(a / b)),
        (entropy_gap, lambda a, b: a * mp.log(a / b) - a + b),
    ],
)
@pytest.mark.parametrize("b", [1e-200, 0.7, 1e200])
def test_functions_of_two_nearby_numbers(function, exact, b):
    a = b * (1 + np.array(STEPS))
    assert error(function(a, np.array(b)), [exact(mp.mpf(each), mp.mpf(b)) for each in a]) < 5e-14


def test_the_gap_of_exp_on_both_sides_of_its_series():
    assert error(exp_gap(np.array(STEPS)), [mp.expm1(x) - x for x in STEPS]) < 5e-14


@pytest.mark.parametrize("order", [1, 2, 3])
def test_the_parts_of_log_gamma(order):
    xs = np.array([1e-3, 0.5, 11.9, 12, 1e8])
    exact = [mp.psi(order - 1, x) - mp.diff(mp.log, mp.mpf(x), order - 1) for x in xs]
    assert error(remainder(xs, order), exact) < 1e-13
    exact = [mp.psi(order - 1, mp.mpf(x) + 2**-30) - mp.psi(order - 1, x) for x in xs]
    assert error(rise(xs, np.array(2.0**-30), order), exact) < 1e-13
