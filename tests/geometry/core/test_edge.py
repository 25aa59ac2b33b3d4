"""Probabilities and weights of 0."""

from itertools import product
from math import inf, log, pi

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import kl_div, rel_entr, xlogy

from duallyflat.errors import BadInput
from duallyflat.geometry import Bernoulli, Categorical, Poisson, PositiveMeasures, potential
from duallyflat.geometry.families.alpha import (
    AlphaPool,
    alpha_chart,
    alpha_divergence,
    alpha_geodesic,
    alpha_mean,
)

pytestmark = pytest.mark.filterwarnings("error")

DIE = Categorical(3)
POINTS = np.array([(0, 0.2, 0.8), (0.1, 0.2, 0.7), (0.5, 0.5, 0), (1, 0, 0), (0, -0.0, 1), (0, 0.6, 0.4)])
P, Q = POINTS[:, None], POINTS
FAMILIES = [
    (DIE, POINTS),
    (Bernoulli(), [[0], [0.3], [1]]),
    (Poisson(), [[0], [2]]),
    (PositiveMeasures(2), [(0, 0), (0, 2), (3, 0), (1, 2)]),
]


def test_divergences_and_entropies():
    assert_allclose(DIE.kl(P, Q), rel_entr(P, Q).sum(axis=-1), atol=1e-15)
    assert_allclose(DIE.dual_potential(Q), xlogy(Q, Q).sum(axis=-1))
    assert_allclose(PositiveMeasures(3).kl(2 * P, Q), kl_div(2 * P, Q).sum(axis=-1))
    assert_allclose(Bernoulli().kl([[0], [1], [0.5], [1]], [[0.5], [1], [0], [0]]), [log(2), 0, inf, inf])
    assert (Poisson().kl(0, 2), Poisson().kl(2, 0), Poisson().dual_potential(0)) == (2, inf, 0)
    assert (potential("xlogx").value(0), potential("xlogx").bregman(0, 2)) == (0, 2)
    assert_allclose(
        DIE.leftover(Q[0], Q[5], Q[1]), DIE.kl(Q[0], Q[1]) - DIE.kl(Q[0], Q[5]) - DIE.kl(Q[5], Q[1])
    )


def test_distances_and_geodesics():
    assert_allclose(np.cos(DIE.distance(P, Q) / 2), np.sqrt(P * Q).sum(axis=-1), atol=1e-15)
    assert_allclose([Bernoulli().distance(0, 1), Poisson().distance(0, 4)], [pi, 4])
    assert_allclose(DIE.geodesic(Q[0], Q[2], [0, 0.5, 1], "e"), [Q[0], (0, 1, 0), Q[2]])
    assert_allclose(DIE.geodesic(Q[3], Q[4], 0.5, "fisher-rao"), (0.5, 0, 0.5))
    assert_allclose(Bernoulli().geodesic(0, 0.4, [0, 0.5, 1], "e")[:, 0], [0, 0, 0.4])
    assert_allclose(DIE.from_natural(DIE.natural([Q[2], Q[3]])), [Q[2], Q[3]])
    assert_allclose(DIE.from_natural((inf, 3)), (0, 1, 0))


@pytest.mark.parametrize(
    "call",
    [
        lambda: DIE.geodesic(Q[3], Q[4], 0.5, "e"),
        lambda: Bernoulli().geodesic(0, 1, 0.5, "e"),
        lambda: DIE.natural(Q[4]),
        lambda: DIE.kl((0, 0, 0), Q[1]),
        lambda: alpha_mean([Q[3], Q[4]], (1, 1), 1),
        lambda: alpha_chart(DIE, 3)(Q[0]),
    ],
)
def test_what_has_no_value_is_refused(call):
    with pytest.raises(BadInput, match=r"\b0\b"):
        call()


@pytest.mark.parametrize(("family", "points"), FAMILIES)
def test_nothing_is_nan(family, points):
    v, calls = np.arange(1.0, family.dim + 1), []
    for p in points:
        calls += [(f, p) for f in (family.natural, family.potential, family.dual_potential, family.metric)]
        calls += [(f, p) for chart in family.charts.values() for f in (chart, chart.jacobian, chart.metric)]
        calls += [(family.norm, p, v), (family.turn, p, v, 1)]
        calls += [(family.follow, p, v, 0.1, kind) for kind in "em"] + [(family.reach, p, v, k) for k in "em"]
    for p, q in product(points, points):
        calls += [(family.kl, p, q), (family.distance, p, q)] + [(family.leftover, p, q, r) for r in points]
        calls += [(family.geodesic, p, q, [0, 0.3, 1], kind) for kind in ("e", "m", "fisher-rao")]
        calls += [(family.velocity, p, q, kind) for kind in "em"]
        calls += [(family.transport, p, q, v, kind) for kind in "em"]
    for function, *arguments in calls:
        try:
            result = function(*arguments)
        except BadInput:
            continue
        assert not np.isnan(result).any(), (function, arguments)


@pytest.mark.parametrize("alpha", [-3, -1, -0.5, 0, 0.5, 1, 3])
def test_alpha_geometry_is_the_limit_from_inside(alpha):
    found, near = alpha_divergence(P, Q, alpha), alpha_divergence(P + 1e-100, Q + 1e-100, alpha)
    assert_allclose(found[found < inf], near[found < inf], atol=1e-14)
    assert (near[found == inf] > 20).all()
    assert (found[near > 40] == inf).all()
    members, weights = POINTS[:4], np.array([0.5, 0.3, 0.2, 0])
    pool = AlphaPool(members, weights, alpha)
    assert_allclose(pool.mean, alpha_mean(members + 1e-100, weights, alpha), atol=1e-14)
    assert_allclose(pool.divergence(Q), alpha_divergence(members[:3], P, alpha) @ weights[:3])
    assert_allclose(alpha_geodesic(Q[0], Q[2], [0, 1], alpha), [Q[0], Q[2]])
