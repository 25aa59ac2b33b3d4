"""α-geometry."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat.errors import BadInput
from duallyflat.geometry import Categorical, alpha_chart, alpha_divergence, alpha_geodesic, alpha_mean
from duallyflat.geometry.families.alpha import AlphaMeans, AlphaPool

FAMILY = Categorical(3)
P, Q = np.array([0.8, 0.1, 0.1]), np.array([0.1, 0.3, 0.6])
T = np.linspace(0, 1, 9)
ALPHAS = [-3, -1, 0, 1 - 1e-12, 1, 3]


def test_the_ends_of_the_scale_are_the_e_and_m_geometry():
    assert_allclose(alpha_divergence(P, Q, [-1, 1]), [FAMILY.kl(P, Q), FAMILY.kl(Q, P)], 1e-14)
    assert_allclose(alpha_geodesic(P, Q, T, 1), FAMILY.geodesic(P, Q, T, "e"), 1e-14)
    assert_allclose(alpha_geodesic(P, Q, T, -1), FAMILY.geodesic(P, Q, T, "m"), 1e-14)
    assert_allclose(alpha_chart(FAMILY, -1)(P), FAMILY.expectation(P), 1e-14)
    assert_allclose(alpha_chart(FAMILY, 1)(P), alpha_chart(FAMILY, 1 + 1e-13)(P), 1e-11)


def test_the_geodesic_at_zero_is_the_fisher_rao_curve():
    points = alpha_geodesic(P, Q, T, 0)
    assert_allclose(FAMILY.distance(P, points) + FAMILY.distance(points, Q), FAMILY.distance(P, Q), 1e-14)


@pytest.mark.parametrize("alpha", ALPHAS)
def test_geodesics_are_straight_in_their_own_chart(alpha):
    chart, points = alpha_chart(FAMILY, alpha), alpha_geodesic(P, Q, T, alpha)
    assert np.linalg.matrix_rank(chart(points) - chart(P), 1e-12) == 1
    assert_allclose(chart.inverse(chart(points)), points, 1e-12)
    nudged = [chart(FAMILY.follow(P, np.eye(2), t, "e")) for t in (1e-6, -1e-6)]
    assert_allclose(chart.jacobian(P), (nudged[0] - nudged[1]).T / 2e-6, atol=1e-8)


@pytest.mark.parametrize("alpha", ALPHAS)
def test_the_mean_minimises_the_weighted_divergence(alpha):
    mean, weights = alpha_mean([P, Q], (3, 7), alpha), np.array([0.3, 0.7])
    rivals = FAMILY.follow(mean, np.random.default_rng(0).normal(size=(50, 2)), 1e-4, "e")
    assert (
        alpha_divergence([P, Q], rivals[:, None], alpha) @ weights
        > alpha_divergence([P, Q], mean, alpha) @ weights
    ).all()


def test_a_member_without_weight_is_ignored():
    assert_allclose(alpha_mean([P, (1, 1e-300, 1e-300)], (1, 0), 5), P, 1e-14)


def test_alpha_can_be_an_array():
    assert_allclose(
        alpha_mean([P, Q], (1, 1), ALPHAS), [alpha_mean([P, Q], (1, 1), alpha) for alpha in ALPHAS]
    )


@pytest.mark.parametrize(
    ("points", "weights", "alpha", "message"),
    [
        ([P, (0.5, 0.5)], (1, 1), 0, "differ in length"),
        ([P, (0.6, 0.5, -0.1)], (1, 1), 0, "0 or more"),
        ([P, Q], (1, 1, 1), 0, "do not match"),
        ([P, Q], (1, -1), 0, "negative"),
        ([P, Q], (1, 1), np.nan, "not a number"),
    ],
)
def test_refusals(points, weights, alpha, message):
    with pytest.raises(BadInput, match=message):
        alpha_mean(points, weights, alpha)


@pytest.mark.parametrize("alpha", ALPHAS)
def test_a_pool_gives_the_weighted_sum_of_divergences(alpha):
    rng = np.random.default_rng(0)
    members, rivals, weights = rng.dirichlet([1] * 5, 4), rng.dirichlet([1] * 5, 9), rng.dirichlet([1] * 4)
    summed = alpha_divergence(members, rivals[:, None], alpha) @ weights
    assert_allclose(AlphaPool(members, 7 * weights, alpha).divergence(rivals), summed, 1e-12)


@pytest.mark.parametrize("zeros", [0, 40])
def test_condensing_many_points_keeps_their_means(zeros):
    rng = np.random.default_rng(0)
    points, weights = rng.dirichlet([0.1, 2, 30], 5000), rng.exponential(size=5000) ** 8
    points[:zeros, 1], weights[-9:] = 0, 0
    points /= points.sum(axis=1, keepdims=True)
    alphas = np.array([-10, -1, 0, 0.999, 1, 3, 10])
    assert np.allclose(AlphaMeans(points, weights)(alphas), alpha_mean(points, weights, alphas), 1e-6, 0)
