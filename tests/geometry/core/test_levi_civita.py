"""The Fisher–Rao exponential map, its inverse and parallel transport."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat import geometry
from duallyflat.geometry import NoSolution
from tests.support.families import FAMILIES, TYPED_GAUSSIAN, several

KIND = "fisher-rao"


@pytest.mark.parametrize("name", FAMILIES)
def test_follow_inverts_velocity_and_transport_is_an_isometry_that_carries_it(name):
    family = FAMILIES[name]
    tolerance = max(2e-11, 100 * family.precision)
    close = partial(assert_allclose, rtol=tolerance, atol=tolerance, strict=True)
    p, q, r = several(family, np.random.default_rng(7), 3, 1 if name == "function" else 3)
    v, t = family.velocity(p, q, KIND), np.array([[0], [0.3], [1]])
    close(family.norm(p, v), family.distance(p, q))
    close(family.follow(p, v, t, KIND), family.geodesic(p, q, t, KIND))
    vectors = np.stack([v, family.velocity(p, r, "e"), family.velocity(p, r, "m")])
    carried = family.transport(p, q, vectors, KIND)
    close(carried[0], -family.velocity(q, p, KIND))
    close(family.inner(q, carried, carried[:, None]), family.inner(p, vectors, vectors[:, None]))
    close(family.velocity(p[0], p[0], KIND), np.zeros(family.dim))
    close(family.transport(p[0], p[0], v[0], KIND), v[0])


@pytest.mark.parametrize("name", ["gaussian", "categorical-5", "normal-3", "matrices-3", "beta"])
def test_levi_civita_transport_is_the_limit_of_short_e_and_m_steps_in_turn(name):
    family = FAMILIES[name]
    p, q, r = several(family, np.random.default_rng(1), 3)
    v = w = family.velocity(p, r, "e")
    along = family.geodesic(p, q, np.linspace(0, 1, 201), KIND)
    for start, end, kind in zip(along[:-1], along[1:], "emme" * 50, strict=True):
        w = family.transport(start, end, w, kind)
    assert family.norm(q, w - family.transport(p, q, v, KIND)) < 1e-3 * family.norm(p, v)


def test_the_solved_maps_agree_with_the_closed_forms():
    closed, typed = geometry.Gaussian(), geometry.family(TYPED_GAUSSIAN)
    p, q, v = np.array([0.3, 0.8]), several(closed, np.random.default_rng(2), 12), np.array([1.0, -2.0])
    theta = closed.charts["natural"]

    def pushed(at, vector):
        return np.vecdot(theta.jacobian(at), vector[..., None, :])

    assert_allclose(typed.velocity(theta(p), theta(q), KIND), pushed(p, closed.velocity(p, q, KIND)), 1e-10)
    carried = typed.transport(theta(p), theta(q), pushed(p, v), KIND)
    assert_allclose(carried, pushed(q, closed.transport(p, q, v, KIND)), 1e-9)


@pytest.mark.parametrize("name", [name for name in FAMILIES if name != "function"])
def test_between_close_points_the_velocity_keeps_its_digits(name):
    family = FAMILIES[name]
    p, q = several(family, np.random.default_rng(3), 2)
    q = p + 1e-11 * (q - p)
    v = family.velocity(p, q, KIND)
    assert family.norm(p, v - family.velocity(p, q, "e")) < 1e-9 * family.norm(p, v)


@pytest.mark.parametrize("name", ["gamma", "beta", "dirichlet", "typed-1", "normal-3"])
def test_many_pairs_at_once_agree_with_one_at_a_time(name):
    family = FAMILIES[name]
    p, q = several(family, np.random.default_rng(4), 2, 9)
    q[0], q[1], q[2] = p[0], 300 * q[1], p[2] * (1 + 1e-12)
    singly = [family.velocity(*pair, KIND) for pair in zip(p, q, strict=True)]
    assert (family.norm(p, family.velocity(p, q, KIND) - singly) <= 1e-10 * family.norm(p, singly)).all()
    assert_allclose(family.distance(p, q), family.norm(p, singly), 1e-10)


def test_far_gaussians_keep_their_digits():
    g, p = geometry.Gaussian(), (1e8, 1e-3)
    q = np.array([(1e8, 1e9), (1e8, 1e-12), (1e8 + 1, 1e8), (1e8 + 1e3, 1e-3)])
    assert_allclose(g.follow(p, g.velocity(p, q, KIND), 1, KIND), q, 1e-13)


def test_a_geodesic_leaves_at_the_edge_and_does_not_bounce():
    for name, p, edge in [
        ("categorical", (0.2, 0.3, 0.5), (0.5, 0.5, 0)),
        ("bernoulli", [0.3], [1]),
        ("bernoulli", [0.3], [0]),
        ("poisson", [2], [0]),
    ]:
        family = FAMILIES[name]
        points = family.follow(p, family.velocity(p, edge, KIND), [0.9, 1, 1.1], KIND)
        assert_allclose(points[1], edge, atol=1e-15)
        assert family.contains(points[::2]).tolist() == [True, False]
    with pytest.raises(NoSolution, match="leaves the domain"):
        geometry.family("x^2 + y^2", "x < 1").follow((0, 0), (2, 0), 1, KIND)
