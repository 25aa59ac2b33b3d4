"""Chernoff points, and the Bhattacharyya and Jeffreys divergences."""

from math import inf, log

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import quad_vec

from duallyflat.errors import BadInput
from duallyflat.geometry import Bernoulli, Categorical, Gaussian, NoSolution, Poisson
from tests.support import optima, reference
from tests.support.families import FAMILIES, TAGS, several, triple
from tests.support.textbook import ORACLES, error

pytestmark = pytest.mark.filterwarnings("error")

DIE = Categorical(3)
TIMES = np.linspace(0, 1, 21)


@pytest.mark.parametrize(("family", "p", "q", "expected"), list(reference.cases("chernoff")))
def test_reference_value(family, p, q, expected):
    assert_allclose(np.hstack(family.chernoff(p, q)), expected, 1e-13)


@pytest.mark.parametrize("name", FAMILIES)
def test_it_is_the_foot_of_the_bisector_and_the_largest_bhattacharyya_divergence(name):
    family = FAMILIES[name]
    p, q = several(family, np.random.default_rng(0), 2, 4)
    (information, t, point), tolerance = family.chernoff(p, q), 1e3 * family.precision
    assert_allclose(point, family.bisector(p, q, "m").foot, tolerance)
    assert_allclose(family.kl(point, [p, q]), [information, information], tolerance)
    assert_allclose(family.bhattacharyya(p, q, t), information, tolerance)
    assert (family.bhattacharyya(p, q, TIMES[:, None]) <= information * (1 + tolerance)).all()
    steps = family.natural(p) - family.natural(q), family.expectation(p) - family.expectation(q)
    assert_allclose(family.jeffreys(p, q), np.vecdot(*steps), tolerance)


@pytest.mark.parametrize(
    ("name", "p", "q", "support"),
    [
        ("gaussian", (-1, 0.5), (2, 1.5), (-20, 20)),
        ("exponential", 0.5, 4, (0, 90)),
        ("gamma", (3, 1), (6, 4), (0, 60)),
        ("beta", (3, 6), (5, 3), (0, 1)),
    ],
)
def test_against_quadrature(name, p, q, support):
    family = FAMILIES[name]
    information, best, _ = family.chernoff(p, q)
    t = np.append(TIMES, best)
    overlaps = quad_vec(lambda x: family.density(p, x) ** (1 - t) * family.density(q, x) ** t, *support)[0]
    assert_allclose(family.bhattacharyya(p, q, t), -np.log(overlaps), atol=1e-9)
    assert information == pytest.approx(-log(overlaps.min()), abs=1e-9)


@pytest.mark.parametrize("tag", TAGS)
@pytest.mark.parametrize("name", ORACLES)
def test_against_mpmath(name, tag):
    family, oracle = FAMILIES[name], ORACLES[name]
    p, q, _ = triple(family, np.random.default_rng(1), tag)
    found = family.chernoff(p, q)
    assert error(np.hstack(found), optima.chernoff(oracle, p, q, found.t)) < 1e-11
    assert error(family.bhattacharyya(p, q, 0.3), optima.bhattacharyya(oracle, p, q, 0.3)) < 1e-11


@pytest.mark.parametrize(("p", "q"), [((1e8, 1e-7), (1e8 + 1e-7, 3e-7)), ((1e12, 1e8), (0.1, 1e-8))])
def test_hard_gaussians_against_mpmath(p, q):
    found = Gaussian().chernoff(q, p)
    assert error(np.hstack(found), optima.chernoff(ORACLES["gaussian"], q, p, found.t)) < 1e-12
    assert Gaussian().chernoff(p, q).information == pytest.approx(found.information, rel=1e-13)


@pytest.mark.parametrize("name", FAMILIES)
def test_equal_points_cannot_be_told_apart(name):
    (p,) = several(FAMILIES[name], np.random.default_rng(2), 1)
    assert_allclose(np.hstack(FAMILIES[name].chernoff(p, p)), [0, 0.5, *p], 1e-13)


@pytest.mark.parametrize("q", [(0.2, 0.3, 0.5), (0.01, 0.98, 0.01), (0, 0.1, 0.9), (0.9, 0.1, 0)])
def test_with_zeros_it_is_the_supremum_over_the_open_interval(q):
    p, t = np.array([0.5, 0.5, 0]), np.linspace(1e-12, 1 - 1e-12, 5001)
    sums = -np.log((p ** (1 - t[:, None]) * np.array(q) ** t[:, None]).sum(axis=1))
    assert_allclose(DIE.bhattacharyya(p, q, t), sums, atol=1e-14)
    information, best, point = DIE.chernoff(p, q)
    assert information == pytest.approx(sums.max(), abs=1e-7)
    assert best == pytest.approx(t[sums.argmax()], abs=1e-3)
    assert_array_equal(point == 0, p * q == 0)


def test_the_ends_of_other_families():
    assert_allclose(np.hstack(Poisson().chernoff(0, 2)), (2, 1, 0))
    assert_allclose(np.hstack(Bernoulli().chernoff(0.3, 1)), (-log(0.3), 0, 1))
    assert_array_equal(Bernoulli().bhattacharyya(0, 1, [0, 0.5, 1]), (0, inf, 0))


def test_refusals():
    with pytest.raises(NoSolution, match="share no outcome"):
        DIE.chernoff((1, 0, 0), (0, 0.5, 0.5))
    with pytest.raises(BadInput, match="outside"):
        Gaussian().chernoff((0, 1), (0, 0))
    with pytest.raises(BadInput, match="from 0 to 1"):
        Gaussian().bhattacharyya((0, 1), (0, 2), 1.5)
