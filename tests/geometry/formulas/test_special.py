"""The special functions, against mpmath, and formulas whose derivatives would be long if written out."""

import time
from math import inf, prod

import mpmath as mp
import numpy as np
import pytest
from matplotlib.mathtext import MathTextParser
from numpy.testing import assert_allclose

from duallyflat.geometry import TypedFamily, family, potential

LINE = [-1000, -30, -2.1, -0.3, 1e-9, 1e-3, 1, 1.99, 2, 5, 12, 27, 28, 100, 1e6]
NEAR = [x for x in LINE if abs(x) < 20]


def exact(function, point, orders):
    with mp.workdps(60):
        return float(mp.diff(function, [mp.mpf(float(x)) for x in point], orders))


@pytest.mark.parametrize(
    ("text", "function", "points", "domain"),
    [
        ("log(i0(x))", lambda x: mp.log(mp.besseli(0, x)), LINE, (-inf, inf)),
        (r"\log(2\pi I_0(x))", lambda x: mp.log(2 * mp.pi * mp.besseli(0, x)), LINE, (-inf, inf)),
        ("I₀(x) + i0(2)", lambda x: mp.besseli(0, x) + mp.besseli(0, 2), NEAR, (-inf, inf)),
        ("-arcsinh(x)", lambda x: -mp.asinh(x), [*LINE[:6], 1e6], (-inf, inf)),
        (r"-\cosh^{-1}(x)", lambda x: -mp.acosh(x), [1 + 1e-12, 1.5, 1e9], (1, inf)),
        ("artanh x", mp.atanh, [-1 + 1e-12, 1e-9, 0.5, 1 - 1e-12], (-1, 1)),
        (r"-\operatorname{erf}(x)", lambda x: -mp.erf(x), [-5, 1e-9, 1, 3], (-inf, inf)),
        ("-log(1 + erf(x))", lambda x: -mp.log(mp.erfc(-x)), [-x for x in LINE[2:]], (-inf, inf)),
        ("np.expm1(x)", mp.expm1, NEAR, (-inf, inf)),
        ("-log(-expm1(x))", lambda x: -mp.log(-mp.expm1(x)), [-50, -1, -1e-9], (-inf, 0)),
        ("-log(expm1(x))", lambda x: -mp.log(mp.expm1(x)), [1e-9, 1, 50], (0, inf)),
    ],
)
def test_values_and_derivatives_are_exact(text, function, points, domain):
    psi = potential(text)
    assert psi.domain == domain
    for order, found in enumerate(psi.family._derivatives(np.array(points)[:, None], 0, 1, 2, 3)):
        tolerance = 2e-12 if "+ erf" in text and order > 1 else 2e-14
        assert_allclose(found.ravel(), [exact(function, [x], [order]) for x in points], tolerance)
    assert MathTextParser("path").parse(f"${psi.latex()}$").width > 0
    assert potential(psi.latex().replace("{-}", "-")).value(points[1]) == pytest.approx(psi.value(points[1]))


def test_the_continuous_bernoulli_potential_is_smooth_at_zero_and_finite_far_out():
    psi = potential("log(expm1(x)/x)")
    assert psi.domain == (-inf, inf)
    assert_allclose(psi.slope([-1000, 0, 1000]), [1e-3, 0.5, 1 - 1e-3], 1e-14)
    assert_allclose(psi.curvature([-1000, 0, 1000]), [1e-6, 1 / 12, 1e-6], 1e-14)


def test_the_von_mises_family_holds_the_uniform_distribution():
    von_mises = family("log(i0(sqrt(x^2 + y^2)))")
    assert_allclose(von_mises.metric((0, 0)), np.eye(2) / 2, atol=1e-15)
    mean = float(mp.besseli(1, 1000) / mp.besseli(0, 1000))
    assert_allclose(von_mises.expectation((600, 800)), [0.6 * mean, 0.8 * mean], 1e-14)


def test_a_long_product_takes_steps_in_proportion_to_its_length():
    def steps(count):
        typed = TypedFamily("*".join(f"cosh({k}x + y/{k})" for k in range(1, count + 1)))
        (third,) = typed._derivatives(np.array([0.1, 0.3]), 3)
        expected = exact(
            lambda x, y: prod(mp.cosh(k * x + y / k) for k in range(1, count + 1)), [0.1, 0.3], [2, 1]
        )
        assert third[0, 0, 1] == pytest.approx(expected, rel=1e-13)
        return len(typed._function._derivatives._program._steps)

    assert steps(17) < 3 * steps(8)


@pytest.mark.parametrize("name", ["tanh", "cosh", "sin", "log"])
def test_a_high_power_of_a_sum_is_never_multiplied_out(name):
    start = time.process_time()
    typed = family(f"x^2 + y^2 + {name}((x/90 + y/70 + 1)^200 + x)^2")
    (third,) = typed._derivatives(np.array([0.01, 0.03]), 3)
    assert time.process_time() - start < 10
    function = getattr(mp, name)
    expected = exact(lambda x, y: function((x / 90 + y / 70 + 1) ** 200 + x) ** 2, [0.01, 0.03], [2, 1])
    assert third[0, 0, 1] == pytest.approx(expected, rel=1e-11)
