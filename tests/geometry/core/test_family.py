"""Identities that hold in every dually flat family."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.support.families import FAMILIES, several

KINDS = ["e", "m", "fisher-rao"]
FLAT = ["e", "m"]


@pytest.fixture(params=FAMILIES)
def family(request):
    return FAMILIES[request.param]


@pytest.fixture
def points(family):
    """Three batches of four points."""
    return several(family, np.random.default_rng(7), 3, 4)


@pytest.fixture
def close(family):
    tolerance = max(1e-10, 10 * family.precision)
    return partial(assert_allclose, rtol=tolerance, atol=tolerance)


def rate(function, h=1e-4):
    """The derivative at 0, to the fourth order."""
    return (8 * (function(h) - function(-h)) - function(2 * h) + function(-2 * h)) / (12 * h)


def unit(family, p, q, kind):
    v = family.velocity(p, q, kind)
    return v / family.norm(p, v)[..., None]


def test_charts_go_there_and_back(family, points, close):
    for chart in family.charts.values():
        close(chart.inverse(chart(points)), points)


def test_chart_jacobians_and_metrics(family, points, close):
    p, q, _ = points
    v = unit(family, p, q, "e")
    for chart in family.charts.values():
        pushed = np.einsum("...ki,...i->...k", chart.jacobian(p), v)
        assert_allclose(pushed, rate(lambda t: chart(family.follow(p, v, t, "e"))), 1e-6, 1e-6)  # noqa: B023
        close(np.einsum("...i,...ij,...j->...", pushed, chart.metric(p), pushed), 1)


def test_expectation_is_the_gradient_and_the_metric_is_the_hessian(family, points):
    p, q, _ = points
    step = family.natural(q) - family.natural(p)
    v = family.velocity(p, q, "e")

    def moved(t):
        return family.from_natural(family.natural(p) + t * step)

    assert_allclose(rate(lambda t: family.potential(moved(t))), np.vecdot(family.expectation(p), step), 1e-6)
    second = np.vecdot(rate(lambda t: family.expectation(moved(t))), step)
    assert_allclose(second, np.einsum("...i,...ij,...j->...", v, family.metric(p), v), 1e-6)


def test_kl_is_the_positive_gap_between_the_two_potentials(family, points, close):
    p, q, _ = points
    pairing = np.vecdot(family.natural(q), family.expectation(p))
    close(family.kl(p, q), family.potential(q) + family.dual_potential(p) - pairing)
    assert (family.kl(p, q) > 0).all()
    assert (family.kl(p, p) == 0).all()


def test_leftover_equals_the_pairing(family, points, close):
    p, q, r = points
    pairing = np.vecdot(family.expectation(p) - family.expectation(q), family.natural(q) - family.natural(r))
    close(family.leftover(p, q, r), pairing)
    close(family.kl(p, r) - family.kl(p, q) - family.kl(q, r), pairing)


def test_dual_transport_keeps_inner_products(family, points, close):
    p, q, r = points
    u, v = unit(family, p, r, "e"), unit(family, p, q, "m")
    carried = family.transport(p, q, u, "e"), family.transport(p, q, v, "m")
    close(family.inner(q, *carried), family.inner(p, u, v))


@pytest.mark.parametrize("kind", FLAT)
def test_flat_geodesics_are_straight_and_carry_their_own_velocity(family, points, kind, close):
    p, q, _ = points
    chart, v = family.flat_chart(kind), family.velocity(p, q, kind)
    close(chart(family.geodesic(p, q, 0.3, kind)), 0.7 * chart(p) + 0.3 * chart(q))
    close(family.follow(p, v, 0.3, kind), family.geodesic(p, q, 0.3, kind))
    close(family.transport(p, q, v, kind), -family.velocity(q, p, kind))


@pytest.mark.parametrize("kind", FLAT)
def test_reach_is_where_a_geodesic_leaves(family, points, kind):
    p, q = points[:2, 0]
    for v in np.multiply.outer([1, -1], unit(family, p, q, kind)):
        reach = family.reach(p, v, kind)
        assert family.contains(family.follow(p, v, min(5, 0.999 * reach), kind))
        if reach < 10:
            try:
                with np.errstate(all="ignore"):
                    stays = family.contains(family.follow(p, v, 1.001 * reach, kind))
            except ValueError:
                stays = False
            assert not stays


def test_fisher_rao_is_shortest_and_has_constant_speed(family, points):
    p, q, r = points[:, 0]
    path, t = family.path(p, q, "fisher-rao"), np.array([0.1, 0.45, 0.8])
    assert_allclose(path([0, 1]), [p, q], atol=1e-9)
    assert path.length <= min(family.path(p, q, kind).length for kind in FLAT) * (1 + 1e-9)
    assert path.length <= (family.distance(p, r) + family.distance(r, q)) * (1 + 1e-9)
    assert path.length**2 <= (family.kl(p, q) + family.kl(q, p)) * (1 + 1e-9)
    assert_allclose(
        family.norm(path(t), rate(lambda h: family.velocity(path(t), path(t + h), "e"))), path.length, 1e-6
    )
    assert_allclose(family.distance(p, path(t)), [path.length_to(time) for time in t], 1e-7)


@pytest.mark.parametrize("kind", KINDS)
def test_length_is_the_limit_of_short_steps(family, points, kind):
    path = family.path(*points[:2, 1], kind)
    along = path(np.linspace(0, 0.7, 1501))
    steps = np.sqrt(family.kl(along[1:], along[:-1]) + family.kl(along[:-1], along[1:]))
    assert_allclose(path.length_to(0.7), steps.sum(), 1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_a_geodesic_from_a_point_to_itself_stays_there(family, points, kind, close):
    p = points[0, 0]
    path = family.path(p, p, kind)
    close(path([0, 0.4, 1]), [p, p, p])
    assert path.length == path.length_to(0.4) == 0


@pytest.mark.parametrize("name", [name for name, family in FAMILIES.items() if family.dim == 2])
def test_turning_tilts_the_leftover_by_the_sine(name):
    family, tilts = FAMILIES[name], np.array([-0.5, 0, 0.9])
    p, q = several(family, np.random.default_rng(3), 2)
    u = family.velocity(q, p, "m")
    v = 0.1 * family.turn(q, u, np.pi / 2 + tilts) / family.norm(q, u)
    leftover = family.leftover(p, q, family.follow(q, v, 1, "e"))
    assert_allclose(leftover, 0.1 * family.norm(q, u) * np.sin(tilts), atol=1e-9)
    assert np.linalg.det(family.charts["natural"].jacobian(q) @ np.transpose([u, v[1]])) > 0


def test_batched_equals_looped(family, close):
    operations = [getattr(family, name) for name in ("natural", "expectation", "potential", "dual_potential")]
    operations += [family.metric, family.scalar_curvature, family.contains]
    operations += [lambda p: family.from_expectation(family.expectation(p))]
    operations = [lambda p, q, t, unary=unary: unary(p) for unary in operations]
    operations += [partial(family.geodesic, kind=kind) for kind in KINDS]
    operations += [lambda p, q, t: family.kl(p, q), lambda p, q, t: family.distance(p, q)]
    operations += [lambda p, q, t: family.leftover(p, q, p), lambda p, q, t: family.velocity(p, q, "m")]
    rng = np.random.default_rng(5)
    for shape in [(1,), (family.size,), (2, min(family.size, 3))]:
        (p, q), t = several(family, rng, 2, *shape), rng.random(shape)
        for operation in operations:
            looped = np.array([operation(p[index], q[index], t[index]) for index in np.ndindex(shape)])
            close(operation(p, q, t), looped.reshape(shape + looped.shape[1:]), strict=True)


@pytest.mark.parametrize("kind", KINDS)
def test_times_broadcast_against_points(family, points, kind, close):
    p, q, t = points[0, 0], points[1, :2], np.array([0.2, 0.5, 0.9])
    grid = family.geodesic(p, q, t[:, None], kind)
    close(grid, np.stack([family.path(p, end, kind)(t) for end in q], axis=1), strict=True)
