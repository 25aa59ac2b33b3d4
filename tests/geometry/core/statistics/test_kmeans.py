"""Lloyd's algorithm."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from duallyflat.errors import BadInput
from duallyflat.geometry import Categorical, Euclidean, Gaussian, NoSolution
from duallyflat.geometry.core.statistics.centroids import loss
from tests.support.families import FAMILIES, extreme, several

pytestmark = pytest.mark.filterwarnings("error")

DIE, LINE = Categorical(3), Euclidean(1)


def assert_lloyd(family, points, weights, kind):
    found, shares = family.kmeans(points, 3, weights, kind), weights / weights.sum()
    assert found.converged
    assert (found.losses[1:] <= found.losses[:-1]).all()
    for step, centres in enumerate(found.history):
        losses = loss(family, points[:, None], centres, kind)
        assert found.losses[step] == pytest.approx(shares @ losses.min(axis=1), rel=1e3 * family.precision)
        assert_allclose(losses[np.arange(len(points)), found.labels_at(step)], losses.min(axis=1))
    assert_array_equal(found.labels, found.labels_at(-1))
    members = weights * (found.labels == np.arange(3)[:, None])
    assert_allclose(found.centres, family.centroid(points, members, kind), 1e3 * family.precision)
    assert_allclose(found.shares, members.sum(axis=1) / weights.sum())


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((name, kind) for name in FAMILIES for kind in "me"),
        *((name, kind) for name in ("gaussian", "categorical") for kind in ("jeffreys", "fisher-rao")),
    ],
)
def test_steps_never_raise_the_loss_and_end_at_the_centroids(name, kind):
    rng = np.random.default_rng(0)
    assert_lloyd(FAMILIES[name], several(FAMILIES[name], rng, 30), rng.random(30), kind)


@pytest.mark.parametrize("kind", ["m", "e"])
@pytest.mark.parametrize("name", ["gaussian", "categorical", "exponential", "gamma", "multivariate-normal"])
def test_extreme_and_nearby_points(name, kind):
    family, rng = FAMILIES[name], np.random.default_rng(1)
    points = several(family, rng, 20)
    for hard in (extreme(family, rng, 20), points[0] + 1e-7 * (points - points[0])):
        assert_lloyd(family, hard, np.ones(20), kind)


def test_the_history_of_a_small_example():
    found = LINE.kmeans([0, 2, 4, 10], [0, 2])
    assert_allclose(found.history[..., 0], [(0, 2), (0, 16 / 3), (1, 7), (2, 10)])
    assert (list(found.labels), found.loss) == ([0, 0, 0, 1], pytest.approx(1))
    stopped = LINE.kmeans([0, 2, 4, 10], [0, 2], steps=1)
    assert (len(stopped.history), stopped.converged) == (2, False)


def test_an_empty_cluster_keeps_its_centre():
    found = LINE.kmeans([0, 2, 99], [0, 100, -50], weights=(1, 1, 0))
    assert_array_equal(
        [found.centres[:, 0], found.shares, found.labels], [(1, 100, -50), (1, 0, 0), (0, 0, 1)]
    )


def test_the_seed_decides_the_start_which_has_a_point_of_each_far_group():
    points = np.arange(30) % 3 * 1e4 + np.arange(30)
    starts = [LINE.kmeans(points, 3, seed=seed).history[0, :, 0] for seed in (0, 0, 1, 2)]
    assert len({tuple(start) for start in starts}) == 3
    assert_array_equal(np.sort(starts) // 1e4, [(0, 1, 2)] * 4)


def test_zeros():
    points = np.array([(0.9, 0.1, 0), (1, 0, 0), (0, 0.2, 0.8), (0, 0, 1), (0.1, 0, 0.9)])
    for kind in "me":
        found = DIE.kmeans(points, points[[0, 2]], kind=kind)
        assert (found.losses[0], list(found.labels)) == (np.inf, [0, 0, 1, 1, 1])
        assert found.loss < np.inf
        assert found.centres[0, 2] == 0
    assert DIE.kmeans(points, 5).loss == 0
    with pytest.raises(NoSolution, match="each outcome has probability 0"):
        DIE.kmeans(points, 1, kind="e")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"clusters": 3}, "3 clusters of 2 distinct points"),
        ({"clusters": 0}, "cannot have 0 clusters"),
        ({"clusters": 1.5}, "whole number"),
        ({"clusters": [(0, 1), (0, 0)]}, "outside"),
        ({"weights": [(1, 1, 1)] * 2}, "one set of points"),
        ({"seed": -1}, "seed"),
        ({"steps": -1}, "steps"),
        ({"kind": "x"}, "kind of centroid"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(BadInput, match=message):
        Gaussian().kmeans([(0, 1), (0, 1), (1, 2)], **{"clusters": 2, **arguments})
