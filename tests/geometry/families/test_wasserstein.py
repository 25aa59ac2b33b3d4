"""Optimal transport between normals."""

import numpy as np
from numpy.testing import assert_allclose
from scipy.linalg import sqrtm

from duallyflat.geometry import Gaussian, MultivariateNormal
from tests.support.families import several


def test_the_path_follows_the_optimal_map_at_constant_speed():
    family, t = MultivariateNormal(3), np.array([0, 0.3, 1])
    p, q = several(family, np.random.default_rng(0), 2)
    (mean_p, cov_p), (mean_q, cov_q) = family.moments(p), family.moments(q)
    root = sqrtm(cov_p)
    middle = sqrtm(root @ cov_q @ root)
    step = 0.7 * np.eye(3) + 0.3 * np.linalg.inv(root) @ middle @ np.linalg.inv(root)
    points = family.wasserstein_geodesic(p, q, t)
    assert_allclose(points, [p, family.point(0.7 * mean_p + 0.3 * mean_q, step @ cov_p @ step), q], 1e-11)
    distance = np.sqrt(((mean_p - mean_q) ** 2).sum() + np.trace(cov_p + cov_q - 2 * middle))
    assert_allclose(family.wasserstein_distance(p, points), t * distance, 1e-12, 1e-14)


def test_close_normals_keep_their_digits():
    family, change = MultivariateNormal(2), 2.0**-45
    p = family.point((1e8, 0), [[2, 1], [1, 3]])
    q = family.point((1e8, 0), (1 + change) * family.moments(p)[1])
    assert_allclose(family.wasserstein_distance(p, q), np.sqrt(5) * change / 2, 1e-12)


def test_gaussians_on_the_line_agree_with_normals():
    g, normals = Gaussian(), MultivariateNormal(1)
    p, q = several(g, np.random.default_rng(1), 2, 5)
    ends = p ** [1, 2], q ** [1, 2]
    assert_allclose(g.wasserstein_distance(p, q), normals.wasserstein_distance(*ends))
    assert_allclose(g.wasserstein_geodesic(p, q, 0.3) ** [1, 2], normals.wasserstein_geodesic(*ends, 0.3))
