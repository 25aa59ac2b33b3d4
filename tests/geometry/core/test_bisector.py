"""Bisectors of two points."""

from math import inf, log, pi

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat import geometry
from duallyflat.errors import BadInput
from duallyflat.geometry import Categorical, Euclidean, Exponential, Gaussian, Poisson
from duallyflat.geometry.core.kinds import dual
from duallyflat.geometry.core.projection import angle, divergence
from tests.support.families import FAMILIES, TAGS, several, triple
from tests.support.samples import LOG_SUM_EXP
from tests.support.textbook import ORACLES, dot, minus

pytestmark = pytest.mark.filterwarnings("error")

SURFACES = [name for name, family in FAMILIES.items() if family.dim == 2]
COUNT = 25
DIE = Categorical(3)


@pytest.fixture(params=["e", "m"])
def kind(request):
    return request.param


def random_bisectors(name, kind, count):
    family = FAMILIES[name]
    return family, family.bisector(*several(family, np.random.default_rng(count), 2, count), kind)


def assert_on(bisector, points):
    """The points are equidistant, and on the bisector's hyperplane."""
    family, kind, tolerance = bisector.family, bisector.kind, max(1e-12, 100 * bisector.family.precision)
    assert_allclose(*(divergence(family, points, end, kind) for end in (bisector.p, bisector.q)), tolerance)
    heights = np.vecdot(family.flat_chart(kind)(points), bisector.normal) - bisector.offset
    assert_allclose(heights, 0, atol=tolerance)


@pytest.mark.parametrize("name", FAMILIES)
def test_its_points_and_its_equation(name, kind):
    family, bisector = random_bisectors(name, kind, COUNT)
    p, q, x = bisector.p, bisector.q, several(family, np.random.default_rng(0), COUNT)
    assert_on(bisector, bisector.point)
    assert_on(bisector, bisector.foot)
    assert_allclose(family.geodesic(p, q, bisector.foot_time, dual(kind)), bisector.foot, 1e-9, 1e-12)
    difference = divergence(family, x, p, kind) - divergence(family, x, q, kind)
    assert_allclose(
        np.vecdot(family.flat_chart(kind)(x), bisector.normal) - bisector.offset, difference, 1e-9
    )


@pytest.mark.parametrize("name", SURFACES)
def test_it_is_straight_in_its_own_chart_and_equidistant(name, kind):
    family, bisector = random_bisectors(name, kind, COUNT)
    chart, t = family.flat_chart(kind), np.linspace(-0.1, 0.1, 5)[:, None]
    points = bisector(t)
    assert points.shape == (5, COUNT, family.size)
    assert_on(bisector, points)
    velocity = np.einsum("...ij,...j->...i", chart.jacobian(bisector.point), bisector.tangent)
    assert_allclose(chart(points), chart(bisector.point) + t[..., None] * velocity, 1e-9, 1e-12)
    assert_allclose(family.norm(bisector.point, bisector.tangent), 1)


@pytest.mark.parametrize("name", [name for name in SURFACES if name != "function"])
def test_it_meets_the_dual_geodesic_at_a_right_angle(name, kind):
    family = FAMILIES[name]
    p, q = several(family, np.random.default_rng(1), 2)
    bisector = family.bisector(p, q, kind)
    foot, line = bisector.foot, bisector.line
    assert angle(family, p, foot, line.tangent(foot), dual(kind)) == pytest.approx(pi / 2, abs=1e-11)
    assert_allclose([line.project(p), line.project(q)], [foot, foot], 1e-9)


@pytest.mark.parametrize("tag", TAGS)
@pytest.mark.parametrize(
    "name", ["gaussian", "categorical", "positive-measures", "exponential", "gamma", "beta"]
)
def test_the_equation_against_mpmath(name, tag, kind):
    family, oracle, rng = FAMILIES[name], ORACLES[name], np.random.default_rng(5)
    across, own = (oracle.natural, oracle.expectation)[:: 1 if kind == "m" else -1]
    for _ in range(3):
        ends = triple(family, rng, tag)[:2]
        bisector = family.bisector(*ends, kind)
        with mp.workdps(oracle.digits):
            p, q = map(oracle.read, ends)
            normal, level = (
                minus(across(q), across(p)),
                oracle.potential if kind == "m" else oracle.dual_potential,
            )
            size = min(dot(map(abs, normal), map(abs, own(end))) for end in (p, q))
            assert_allclose(bisector.normal, np.array(normal, dtype=float), 1e-10)
            assert_allclose(bisector.offset, float(level(q) - level(p)), 1e-10, 1e-12 * float(size))


@pytest.mark.parametrize(("a", "b"), [(1, 4), (1e8, 1e-8), (3, 3 + 1e-9)])
def test_in_one_dimension_it_is_a_logarithmic_mean(a, b):
    mean = (b - a) / (np.log1p((b - a) / a) if b > a else log(b / a))
    for bisector in (Poisson().bisector(a, b, "m"), Exponential().bisector(a, b, "e")):
        wanted = mean if bisector.kind == "m" else a * b / mean
        assert_allclose([bisector.point, bisector.foot], wanted, 1e-14)


def test_in_the_plane_it_is_the_perpendicular_bisector_with_p_on_its_left(kind):
    bisector = Euclidean(2).bisector((0, 1), (4, 1), kind)
    assert_allclose(bisector([-1, 0, 3]), [(2, 0), (2, 1), (2, 4)])
    assert (list(bisector.span), bisector.foot_time) == ([-inf, inf], 0.5)


def test_it_ends_at_the_edge_of_the_family():
    p, q = (0.6, 0.2, 0.2), (0.2, 0.6, 0.2)
    bisector = DIE.bisector(p, q, "m")
    assert_allclose(bisector(bisector.span * (1 - 1e-13)), [(0.5, 0.5, 0), (0, 0, 1)], atol=1e-12)
    assert np.isnan(bisector(bisector.span * (1 + 1e-13))).all()
    assert list(DIE.bisector(p, q, "e").span) == [-inf, inf]
    typed = geometry.family(LOG_SUM_EXP).bisector(*DIE.natural([p, q]), "m")
    t = np.outer([1 - 1e-6, 0.5, 1 + 1e-6, 9], bisector.span).ravel()
    assert_allclose(typed(t), np.vstack([DIE.natural(bisector(t[:4])), np.full((4, 2), np.nan)]), 1e-8, 1e-9)


@pytest.mark.parametrize("name", ["gaussian", "gamma", "beta", "positive-measures", "typed-2"])
def test_points_are_nan_exactly_beyond_the_span(name, kind):
    _, bisector = random_bisectors(name, kind, 2)
    t = np.linspace(-6, 6, 14)[:, None]
    within = (bisector.span[:, 0] < t) & (t < bisector.span[:, 1])
    assert (np.isnan(bisector(t)) == ~within[..., None]).all()


def test_it_does_not_depend_on_where_two_gaussians_are(kind):
    far, near = (Gaussian().bisector((mu, 1), (mu + 2, 1.5), kind)([-0.3, 0, 0.3]) for mu in (1e8, 0))
    assert_allclose(far - (1e8, 0), near, atol=1e-7)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Gaussian().bisector((0, 1), [(1, 1), (0, 1)], "m"), r"both \(0, 1\)"),
        (lambda: Gaussian().bisector((0, 1), (1, 0), "m"), "outside"),
        (lambda: Gaussian().bisector((0, 1), (1, 1), "fisher-rao"), "choose from e, m"),
        (lambda: Gaussian().bisector([(0, 1)] * 2, [(1, 1)] * 3, "m"), "one for each p"),
        (lambda: Gaussian().bisector([(0, 1)] * 2, (1, 1), "m").line, "not one line"),
        (lambda: Poisson().bisector(1, 2, "m")(0), "only in two dimensions"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(BadInput, match=message):
        call()


def test_near_a_barrier_what_is_surely_found_is_found():
    disc, gaps = geometry.family("-log(1 - x^2 - y^2)"), np.geomspace(1e-2, 1e-12, 500)
    points = np.sqrt((1 - gaps[:, None]) / 2) * [-1, 1]
    sure = disc.surely_found(points, "m")
    assert sure[gaps > 1e-6].all()
    assert_allclose(disc.from_expectation(disc.expectation(points[sure])), points[sure], 1e-9)
    assert not sure[gaps < 1e-9].any()
