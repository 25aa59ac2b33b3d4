"""Fits of one Gaussian to a mixture, against mpmath and a search from many more starts."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from duallyflat.errors import BadInput
from duallyflat.geometry import Gaussian, GaussianMixture
from tests.support import reference


def test_reference_fits():
    cases = reference.of("kl-fits")
    assert cases
    for case in cases:
        mixture = GaussianMixture(**case["args"])
        assert_allclose([*mixture.forward, *mixture.reverse], case["expected"], 1e-11)


@pytest.mark.parametrize(
    ("parts", "q"),
    [
        (([0.9, 0.1], [0, 0.5], [2, 0.01]), (0.4, 0.3)),
        pytest.param(([0.5, 0.5], [-30, 30], [0.2, 0.2]), (3, 25), marks=pytest.mark.slow),
        pytest.param(([0.5, 0.3, 0.2], [0, 0, 4], [1, 0.5, 0.3]), (1, 2), marks=pytest.mark.slow),
    ],
)
def test_both_losses_are_their_integrals(parts, q):
    mixture = GaussianMixture(*parts)

    def density(x):
        return sum(w * mp.npdf(x, m, s) for w, m, s in zip(*parts, strict=True))

    def kl(f, g):
        centres = [*zip(*parts[1:], strict=True), q]
        breaks = {0, *(m + k * s for m, s in centres for k in (-12, -6, -4, -2, 0, 2, 4, 6, 12))}
        return float(mp.quad(lambda x: f(x) * mp.log(f(x) / g(x)), sorted(breaks)))

    assert_allclose(mixture.density(0.49), float(density(0.49)), 1e-13)
    assert_allclose(mixture.reverse_loss(q), kl(lambda x: mp.npdf(x, *q), density), 1e-10)
    assert_allclose(mixture.forward_loss(q), kl(density, lambda x: mp.npdf(x, *q)), 1e-10)


def test_the_loss_on_a_grid_is_the_loss_at_each_point():
    mixture = GaussianMixture([0.5, 0.3, 0.2], [-3, 0, 4], [1, 0.05, 0.3])
    grid = np.stack(np.meshgrid(np.linspace(-6, 6, 65), np.geomspace(1e-3, 30, 31)), axis=-1)
    chosen = grid.reshape(-1, 2)[::13]
    assert_allclose(
        mixture.reverse_loss(grid).ravel()[::13], [mixture.reverse_loss(q) for q in chosen], 1e-10
    )


def test_one_component_is_its_own_fit():
    mixture, q = GaussianMixture([2, 0], [1e8, 0], [0.5, 1]), np.array([[(1e8 + 1, 2), (1e8, 1e-6)]])
    assert_allclose([mixture.forward, *mixture.reverse_all], [(1e8, 0.5)] * 2, 1e-12)
    assert_allclose(mixture.reverse_loss(q), Gaussian().kl(q, (1e8, 0.5)), 1e-12, strict=True)
    assert_allclose(mixture.density(1e8 + 1), stats.norm.pdf(1, 0, 0.5))
    assert np.isnan(mixture.reverse_loss((0, -1)))


def test_the_reverse_fit_covers_both_modes_until_they_part():
    near, between, far = (GaussianMixture([1, 1], [-d, d], [1, 1]).reverse_all for d in (1, 3, 1e6))
    assert_allclose(near[:, 0], [0], atol=1e-9)
    assert np.sign(between[:, 0].round(6)).tolist() == [-1, 1, 0]
    assert_allclose(far[:2], [(-1e6, 1), (1e6, 1)], 1e-9)


def test_components_are_in_order_and_mirror_images_tie():
    mixture = GaussianMixture([1, 0, 1], [3, 0, -3], [1, 2, 1])
    assert mixture.components.tolist() == [[0.5, -3, 1], [0.5, 3, 1]]
    assert (mixture.reverse_ties, GaussianMixture([1, 1.001], [3, -3], [1, 1]).reverse_ties) == (2, 1)


class Thorough(GaussianMixture):
    def _starts(self):
        rng, parts = np.random.default_rng(0), np.arange(150) % len(self._means)
        sigma = np.exp(
            rng.uniform(np.log(self._widths[0]), np.log(np.ptp(self._means) + self._widths[-1]), 150)
        )
        return np.stack([self._means[parts] + 1.5 * sigma * rng.normal(size=150), sigma], axis=-1)


@pytest.mark.parametrize(
    "seed", [0, 1, 2, 3, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 40))]
)
def test_every_minimum_is_found_and_is_one(seed):
    rng, count = np.random.default_rng(seed), 2 + seed % 4
    parts = 10 ** rng.uniform(-2, 0, count), rng.uniform(-5, 5, count), 10 ** rng.uniform(-2, 0.7, count)
    mixture = GaussianMixture(*parts)
    minima, losses = mixture.reverse_all, mixture.reverse_loss(mixture.reverse_all)
    assert (np.diff(losses) > -1e-10).all()
    assert (
        mixture.reverse_loss(Gaussian().ball(minima, 1e-3, "fisher-rao")(np.arange(7)[:, None])) > losses
    ).all()
    assert Gaussian().distance(Thorough(*parts).reverse_all[:, None], minima).min(axis=1).max() < 1e-8


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (([1, 1], [0], [1, 1]), "2 weights, 1 means and 2 widths"),
        (([1, -1], [0, 1], [1, 1]), "a weight is negative"),
        (([1], [0], [0]), "widths above 0"),
        (([1], [np.nan], [1]), "these means"),
        (([1], ["a"], [1]), "not a list of means"),
        (([1] * 17, [0] * 17, [1] * 17), "1 to 16 numbers"),
        (([1, 1], [0, 1e12], [1, 1]), "spans over"),
    ],
)
def test_bad_input(parts, message):
    with pytest.raises(BadInput, match=message):
        GaussianMixture(*parts)
