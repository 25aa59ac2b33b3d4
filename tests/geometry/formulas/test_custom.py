"""Potentials and families given as formulas or Python functions."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat.errors import BadInput
from duallyflat.geometry import Beta, Categorical, Gaussian, NoSolution, family, potential
from tests.support.families import FORMULAS, TYPED_GAUSSIAN, several
from tests.support.samples import LOG_SUM_EXP

inf = math.inf


@pytest.mark.parametrize(
    ("source", "known", "coordinates", "tolerance"),
    [
        (LOG_SUM_EXP, Categorical(3), "natural", 1e-11),
        (TYPED_GAUSSIAN, Gaussian(), "natural", 1e-11),
        ("lgamma(x) + lgamma(y) - lgamma(x + y)", Beta(), "ordinary", 1e-11),
        (lambda x, y: np.log(1 + np.exp(x) + np.exp(y)), Categorical(3), "natural", 1e-8),
        (
            lambda theta: -(theta[0] ** 2) / (4 * theta[1]) - math.log(-theta[1]) / 2,
            Gaussian(),
            "natural",
            1e-7,
        ),
    ],
)
def test_the_general_path_reproduces_a_closed_form(source, known, coordinates, tolerance):
    typed, chart, t = family(source), known.charts[coordinates], np.linspace(0, 1, 7)
    for p, q, r in several(known, np.random.default_rng(0), 3, 3):
        a, b, c = chart([p, q, r])
        assert_allclose(typed.expectation(a), known.expectation(p), tolerance)
        assert_allclose(typed.metric(a), chart.metric(p), tolerance)
        assert_allclose(typed.scalar_curvature(a), known.scalar_curvature(p), 10 * tolerance)
        assert_allclose(typed.kl(a, b), known.kl(p, q), tolerance)
        assert_allclose(typed.leftover(a, b, c), known.leftover(p, q, r), tolerance)
        for kind in ("e", "m", "fisher-rao"):
            path, expected = typed.path(a, b, kind), known.path(p, q, kind)
            assert_allclose(path(t), chart(expected(t)), tolerance, tolerance)
            assert_allclose(path.length_to(0.8), expected.length_to(0.8), tolerance)


def test_typed_log_sum_exp_keeps_its_digits_when_saturated_or_nearby():
    typed, known = family(LOG_SUM_EXP), Categorical(3)
    for theta in [(40, -3), (600, 590), (-50, -300)]:
        assert_allclose(typed.metric(theta), known.metric(known.from_natural(theta)), 1e-12)
    p, step = np.array([0.5, -1]), np.array([1, -3]) * 2.0**-40
    squared = step @ known.metric(known.from_natural(p)) @ step
    assert_allclose(2 * typed.kl(p, p + step), squared, 1e-11)
    for kind in ("e", "m", "fisher-rao"):
        assert_allclose(typed.path(p, p + step, kind).length ** 2, squared, 1e-11)


@pytest.mark.parametrize("name", FORMULAS)
def test_a_typed_potential_matches_the_named_one(name):
    typed, named, x = potential(FORMULAS[name]), potential(name), np.array([0.01, 0.4, 2.5, 9])
    assert (typed.domain, typed.anchor) == (named.domain, named.anchor)
    for method in ("value", "slope", "curvature", "dual_at"):
        assert_allclose(getattr(typed, method)(x), getattr(named, method)(x), 1e-11)
        assert np.shape(getattr(typed, method)(1)) == np.shape(getattr(named, method)(1)) == ()
    for probe in (x[::-1], x + 1e-9, 1.5):
        assert_allclose(typed.bregman(probe, x), named.bregman(probe, x), 1e-12)
    assert_allclose(typed.legendre(named.slope(x)), named.dual_at(x), 1e-11)


@pytest.mark.parametrize("function", [lambda x: x * math.log(x), lambda x: x * np.log(x)])
def test_a_python_function_is_a_potential(function):
    psi, x = potential(function), np.array([1e-5, 0.3, 1, 50, 1e6])
    assert psi.domain == (0, inf)
    assert_allclose(psi.slope(x), 1 + np.log(x), 1e-11)
    assert_allclose(psi.curvature(x), 1 / x, 1e-9)
    assert_allclose(psi.legendre(2), math.e)


def test_a_function_of_one_array_is_called_point_by_point():
    typed = family(lambda theta: np.logaddexp.reduce([0, *theta]))
    assert_allclose(typed.expectation([(0, 0), (0, math.log(2))]), [(1 / 3, 1 / 3), (0.25, 0.5)])


@pytest.mark.parametrize(
    "text",
    [
        "x**2/2 - log(x)",
        " x ^ 2 / 2 − ln( x ) ",
        "0.5x² - log x",
        "X·X/2 - Log(X)",
        "-ln(x) + 5e-1*x^{2}",
        "(x)(x)/2+log(1/x)",
    ],
)
def test_usual_spellings(text):
    assert_allclose(potential(text).value(3), 4.5 - math.log(3))


@pytest.mark.parametrize("depth", [5, pytest.param(11, marks=pytest.mark.slow)])
def test_a_deeply_nested_formula_has_all_its_derivatives(depth):
    def nested(x, y):
        inner = x
        for _ in range(depth):
            inner = np.exp(x * y * inner) / 4
        return x**2 + y**2 + inner

    typed, p = family("x^2 + y^2 + " + "exp(x*y*" * depth + "x" + ")/4" * depth), (0.7, 0.9)
    assert_allclose(typed.scalar_curvature(p), family(nested).scalar_curvature(p), 1e-7)


def test_a_decimal_keeps_every_digit():
    assert potential("0.12345678901234566*x^2").value(1) == 0.12345678901234566


@pytest.mark.parametrize(
    ("text", "domain", "expected"),
    [
        ("x log x + (1-x) log(1-x)", None, (0, 1)),
        ("1/x", None, (0, inf)),
        ("-1/x", None, (-inf, 0)),
        ("1/(x - 3)^2", None, (-inf, 3)),
        ("-sqrt(4 - x^2)", None, (-2, 2)),
        ("-log(cos(x))", None, (-math.pi / 2, math.pi / 2)),
        ("-log(x - 1000)", None, (1000, inf)),
        ("abs(x)^1.5", None, (-inf, inf)),
        ("x^3", (0, inf), (0, inf)),
        ("x^3", "0,inf", (0, inf)),
        ("x^3", ["0", "∞"], (0, inf)),
        ("x^2", "(-inf, 2]", (-inf, 2)),
        ("x^2", "5 < x <= 5.1", (5, 5.1)),
        ("1/x^2", "x < 0", (-inf, 0)),
        ("-log(x)", "-1, 1", (0, 1)),
    ],
)
def test_intervals(text, domain, expected):
    psi = potential(text, domain)
    assert_allclose(psi.domain, expected, 1e-14)
    assert psi.domain[0] < psi.anchor < psi.domain[1]
    assert psi.curvature(psi.anchor) > 0


@pytest.mark.parametrize(
    ("text", "domain", "inside", "outside"),
    [
        (TYPED_GAUSSIAN, None, (5, -1), (0, 1)),
        ("-log(x*y)", None, (1, 2), (-1, -2)),
        ("x log x + y log y + (1-x-y) log(1-x-y)", None, (0.2, 0.7), (0.5, 0.6)),
        ("x^2 + y^2", "x > 0, y < 0", (1, -1), (1, 1)),
        ("x^2 + y^2", ["x > 0", "x + y < 1"], (3, -3), (1, 1)),
        ("x^2 + y^2", "0 < x < 1 and y > x^2", (0.5, 0.3), (0.5, 0.2)),
        ("x^2 + y^2", [[0, 1], [2, inf]], (0.5, 9), (0.5, 0.5)),
        ("x^2 + y^2", "(0, 1) x (2, 3)", (0.5, 2.5), (2.5, 0.5)),
        ("x^2 + y^2", "0, inf", (1, 1), (1, -1)),
        ("x^2 + y^2", "(x - 40)^2 + (y - 7)^2 < 0.01", (40.05, 7), (40.2, 7)),
    ],
)
def test_regions(text, domain, inside, outside):
    typed = family(text, domain)
    assert typed.contains([typed.anchor, inside, outside]).tolist() == [True, True, False]
    assert typed.margin(inside) > 0 > typed.margin(outside)
    with pytest.raises(BadInput, match="outside"):
        typed.validate(outside)


@pytest.mark.parametrize(
    ("source", "domain", "message"),
    [
        ("softpls", None, "did you mean 'softplus'"),
        ("neg-log", None, "did you mean 'neglog'"),
        ("exp", "0, 1", "its own domain"),
        (3, None, "give a name, a formula or a function"),
        ("lgo(x)", None, "did you mean 'log'"),
        ("u^2", None, "unknown name"),
        ("x^2 + y^2", None, "in x alone"),
        ("x^2 +", None, "cannot read"),
        ("log(x, 2)", None, "one argument"),
        ("x.real", None, "cannot appear"),
        ("open('f')", None, "cannot appear"),
        ("x, x", None, "cannot appear"),
        ("x^2/0", None, "divides by 0"),
        ("x^2 + log(-1)", None, "not a real number"),
        ("x^2 + 1e999", None, "not a real number"),
        ("9^9^9^9 * x^2", None, "not a real number"),
        ("exp(exp(exp(exp(9)))) * x^2", None, "not a real number"),
        ("x^2 + " * 100 + "1", None, "shorten it to 400"),
        ("exp(" * 14 + "x" + ")" * 14, None, "over 12 deep"),
        ("-x^2", None, "not strictly convex at 0"),
        ("2x + 1", None, "not strictly convex at 0"),
        (lambda x: 2 * x + 1, None, "not strictly convex at 0"),
        (lambda x, y: x + y, None, "give a function of x"),
        ("x^2", "1, 0", "no point of the domain"),
        ("x^2", "1, 2, 3", "cannot read the domain"),
        ("x^2", "x == 1", "< and > only"),
        ("x^2", "y > 0", "domain in x"),
    ],
)
def test_bad_potentials_are_refused_in_one_line(source, domain, message):
    with pytest.raises(BadInput, match=message) as refusal:
        potential(source, domain)
    assert "\n" not in str(refusal.value)


def test_family_names():
    assert isinstance(family(" Gaussian "), Gaussian)
    with pytest.raises(BadInput, match="did you mean 'gaussian'"):
        family("gausian")
    with pytest.raises(BadInput, match=r"not strictly convex at \(0, 0\)"):
        family("log(exp(x) + exp(y))")


def test_convexity_is_required_only_where_asked():
    wells = potential("x^4 - x^2")
    wells.require_convex([1, 2, 3])
    potential("x^4").require_convex([-1, 0, 1])
    potential("log(1 + exp(x))").require_convex(np.linspace(-900, 900, 50))
    with pytest.raises(BadInput, match=r"not convex at 0\.25"):
        wells.require_convex([2, 1, 0.25])
    with pytest.raises(BadInput, match=r"not convex at 0\.1"):
        potential("x^2 - abs(x)").require_convex([-0.1, 0.1])
    with pytest.raises(BadInput, match="overflows at 800"):
        potential("exp(x)").require_convex([0, 800])
    with pytest.raises(BadInput, match=r"not convex at \(-1, 2\)"):
        family("x^3 + y^2").require_convex([(1, 2), (-1, 2)])
    with pytest.raises(BadInput, match="too flat"):
        family("x^4 + y^4").validate((0, 1))


def test_a_curve_that_leaves_the_domain_is_an_error():
    narrow, p, q = family(LOG_SUM_EXP, "x + y < 0.1"), (2, -2), (-2, 2)
    assert narrow.path(p, q, "e").length > 0
    for kind, name in [("m", "m-"), ("fisher-rao", "Fisher–Rao ")]:
        with pytest.raises(NoSolution, match=f"the {name}geodesic from .* leaves the domain"):
            narrow.path(p, q, kind)
    with pytest.raises(NoSolution, match="e-geodesic"):
        family("x^2 + y^2", "x^2 + y^2 > 1").path((-2, 0), (2, 0), "e")
    with pytest.raises(NoSolution, match="gradient 2"):
        potential("sqrt(1 + x^2)").legendre(2)
