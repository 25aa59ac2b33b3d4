"""Formulas that read 0/0 where their function is smooth."""

from math import inf, pi

import mpmath
import numpy as np
import pytest
from mpmath import exp, log, sin, sinh, sqrt, tanh
from numpy.testing import assert_allclose

from duallyflat.errors import BadInput
from duallyflat.geometry import family, potential

LINE = (-inf, inf)
FINITE = (-inf, np.log(np.finfo(float).max))  # where exp(x) is a float
CASES = [
    ("log((exp(x)-1)/x)", lambda x: log((exp(x) - 1) / x), 0, 1, LINE),
    ("log(sinh(x)/x)", lambda x: log(sinh(x) / x), 0, 1, LINE),
    ("log(sinh(x/100)/x)", lambda x: log(sinh(x / 100) / x), 0, 100, LINE),
    ("log(sinh(50x)/x)", lambda x: log(sinh(50 * x) / x), 0, 0.02, LINE),
    ("log((exp(x-0.25)-1)/(x-0.25))", lambda x: log((exp(x - 0.25) - 1) / (x - 0.25)), 0.25, 1, LINE),
    ("log((1-exp(5x))/(1-exp(x)))", lambda x: log((1 - exp(5 * x)) / (1 - exp(x))), 0, 1, FINITE),
    ("log((exp(x)-1-x)/x^2)", lambda x: log((exp(x) - 1 - x) / x**2), 0, 1, LINE),
    ("log|exp(x)-1| - log|x|", lambda x: log((exp(x) - 1) / x), 0, 1, LINE),
    ("log(sinh(x)) - log(x)", lambda x: log(sinh(x) / x), 0, 1, (0, inf)),
    ("x/tanh(x)", lambda x: x / tanh(x), 0, 1, LINE),
    ("x/sin(x)", lambda x: x / sin(x), 0, 1, (-pi, pi)),
    ("-log(sin(x)/x)", lambda x: -log(sin(x) / x), 0, 1, (-pi, pi)),
    ("log(x)/(x-1)", lambda x: log(x) / (x - 1), 1, 0.3, (0, inf)),
]


@pytest.mark.parametrize(("text", "exact", "hole", "scale", "domain"), CASES, ids=[c[0] for c in CASES])
def test_a_hole_is_filled_with_the_right_values(text, exact, hole, scale, domain):
    psi, steps = potential(text), np.array([1e-300, 1e-15, 1e-9, 1e-5, 1e-3, 0.02, 0.1, 0.3, 1, 2])
    assert_allclose(psi.domain, domain, 1e-12)
    xs = hole + scale * np.concatenate([-steps, [0], steps])
    xs = xs[xs > domain[0]]
    psi.require_convex(xs)
    with mpmath.workdps(150):
        wanted = [list(mpmath.diffs(exact, x + mpmath.mpf("1e-35"), 2)) for x in xs.tolist()]
    found = np.transpose([psi.value(xs), psi.slope(xs), psi.curvature(xs)])
    assert_allclose(found, np.array(wanted, dtype=float), 2e-11, 1e-20)


def test_the_continuous_bernoulli_is_uniform_at_zero():
    psi = potential("log((exp(x)-1)/x)")
    assert (psi.value(0), psi.slope(0), psi.curvature(0)) == (0, 1 / 2, 1 / 12)
    assert_allclose(psi.bregman(1, 0), np.log(np.e - 1) - 0.5, 1e-13)
    assert_allclose(psi.legendre(0.5), 0, atol=1e-15)


@pytest.mark.parametrize(
    ("text", "exact", "hole"),
    [
        ("log(sinh(x)/x) + log(sinh(y)/y)", lambda x, y: log(sinh(x) / x * sinh(y) / y), (0, 0)),
        ("log((e^x - e^y)/(x - y)) + y^2", lambda x, y: log((exp(x) - exp(y)) / (x - y)) + y**2, (1, 1)),
        (
            "log(sinh(sqrt(x^2+y^2))/sqrt(x^2+y^2))",
            lambda x, y: log(sinh(sqrt(x**2 + y**2)) / sqrt(x**2 + y**2)),
            (0, 0),
        ),
    ],
)
def test_holes_in_two_variables(text, exact, hole):
    typed = family(text)
    for step in [(0, 0), (1e-9, 0), (-1e-4, 1e-3), (0.2, -0.1)]:
        point = typed.validate(np.add(hole, step))
        with mpmath.workdps(120):
            at = [point[0] + mpmath.mpf("1e-20"), point[1] + mpmath.mpf("3e-20")]
            wanted = [float(mpmath.diff(exact, at, orders)) for orders in [(2, 0), (1, 1), (1, 1), (0, 2)]]
        assert_allclose(typed.metric(point).ravel(), wanted, 1e-10, 1e-13)


@pytest.mark.parametrize(
    ("text", "points"),
    [("sin(x)/x", [0.001]), ("log(sinh(x)/x) - x^2/7", [2]), ("log(sinh(x)/x) + x^4 - 0.167x^2", [0])],
)
def test_a_formula_with_a_hole_may_still_be_concave(text, points):
    with pytest.raises(BadInput, match=r"not (strictly )?convex"):
        potential(text).require_convex(points)


@pytest.mark.parametrize("text", ["exp(x)/x", "cosh(x)/x^2", "x^2 + x/abs(x)", "x log x", "x^2.5"])
def test_a_pole_a_jump_or_an_end_is_no_hole(text):
    assert potential(text).domain == (0, inf)


@pytest.mark.parametrize(
    ("text", "limits"),
    [("log(sinh(x)/x)", (-700, 700)), ("x/(1-exp(-x))", (-300, 300)), ("sqrt(1+x^2)", (1, 1e12))],
)
def test_cancellation_far_out_is_not_concavity(text, limits):
    psi, xs = potential(text), np.linspace(*limits, 401)
    psi.require_convex(xs)
    assert (psi.curvature(xs) > -1e-12).all()


def test_a_tiny_value_is_not_taken_for_zero():
    assert_allclose(potential("log((exp(3x)-exp(x))/x)").curvature(-100), 1e-4, 1e-12)
    assert potential("log((exp(3x)-exp(x))/x)").domain[0] < -700
    assert_allclose(potential("1e-40 log(sinh(x)/x)").curvature(0), 1e-40 / 3, 1e-12)
