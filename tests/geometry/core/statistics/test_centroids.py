"""Centroids of every kind."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from duallyflat import geometry
from duallyflat.errors import BadInput
from duallyflat.geometry import Bernoulli, Categorical, Gaussian, NoSolution, Poisson
from duallyflat.geometry.core.statistics.centroids import CENTROIDS, loss
from tests.support import optima, reference
from tests.support.families import FAMILIES, TAGS, several, triple
from tests.support.samples import LOG_SUM_EXP
from tests.support.textbook import ORACLES, error

pytestmark = pytest.mark.filterwarnings("error")

DIE = Categorical(3)
CLOSED = ["gaussian", "categorical-5", "bernoulli", "positive-measures", "exponential", "matrices-3"]


@pytest.fixture(params=CENTROIDS)
def kind(request):
    return request.param


@pytest.mark.parametrize("case", reference.of("centroid"), ids=lambda case: case["family"])
def test_reference_value(case):
    name, expected = case["family"], case["expected"]
    family = Categorical(len(expected)) if name == "categorical" else geometry.family(name)
    assert_allclose(family.centroid(**case["args"]), expected, 1e-12)


@pytest.mark.parametrize("name", FAMILIES)
def test_it_is_the_minimum_of_its_own_loss(name, kind):
    family, rng = FAMILIES[name], np.random.default_rng(0)
    points, weights = several(family, rng, 3), rng.uniform(0.5, 2, 3)
    centre = family.centroid(points, weights, kind)
    steps = family.velocity(centre, several(family, rng, 2), "e")
    steps *= 1e-4 / family.norm(centre, steps)[:, None]
    around = family.follow(centre, np.vstack([steps, -steps]), 1, "e")
    rises = (loss(family, points, around[:, None], kind) - loss(family, points, centre, kind)) @ weights
    assert rises.min() > 0
    assert_allclose(rises[:2], rises[2:], 0.01)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2, 3))])
@pytest.mark.parametrize("tag", TAGS)
@pytest.mark.parametrize("name", [name for name in ORACLES if name != "categorical-5"])
def test_against_mpmath(name, tag, seed):
    family, oracle, rng = FAMILIES[name], ORACLES[name], np.random.default_rng(seed)
    points, weights = triple(family, rng, tag), 10 ** rng.uniform(-3, 0, 3)
    for kind in CENTROIDS[: 2 if name == "normal-3" else 4 if hasattr(oracle, "distance") else 3]:
        centre = family.centroid(points, weights, kind)
        assert error(centre, optima.centroid(oracle, points, weights, kind, centre)) < 1e-11


@pytest.mark.parametrize(
    "points",
    [
        [(1e8, 1e-6), (1e8 + 1e-5, 3e-7), (1e8 - 2e-6, 2e-6)],
        [(1.3, 6e7), (-1.3, 2e-6), (0.8, 1.3)],
        [(0, 1e-3), (1e4, 1e-2), (1e4 + 1e-2, 1e-3)],
    ],
)
def test_hard_gaussians_against_mpmath(points, kind):
    centre = Gaussian().centroid(points, (1, 9, 4), kind)
    assert error(centre, optima.centroid(ORACLES["gaussian"], points, (1, 9, 4), kind, centre)) < 1e-11


@pytest.mark.parametrize("name", ["gamma", "beta"])
@pytest.mark.parametrize("kind", CENTROIDS[:3])
def test_sharp_distributions_against_mpmath(name, kind):
    points = 1e8 + 1e3 * np.random.default_rng(0).random((3, 2))
    centre = FAMILIES[name].centroid(points, (1, 9, 4), kind)
    assert error(centre, optima.centroid(ORACLES[name], points, (1, 9, 4), kind, centre)) < 1e-10


def test_normals_on_the_line_are_gaussians(kind):
    points = np.array([(1e8, 1e-4), (1e8 + 1e-3, 3e-5), (1e8 - 2e-4, 2e-4)])
    centre = geometry.MultivariateNormal(1).centroid(points ** [1, 2], (1, 2, 3), kind)
    assert_allclose(centre, Gaussian().centroid(points, (1, 2, 3), kind) ** [1, 2], 1e-11)


def test_diagonal_matrices_of_any_scale_have_the_textbook_means(kind):
    entries = 10 ** np.random.default_rng(0).uniform(-8, 8, (4, 3))
    m, e = entries.mean(axis=0), 1 / (1 / entries).mean(axis=0)
    wanted = {"m": m, "e": e, "jeffreys": np.sqrt(m * e), "fisher-rao": entries.prod(axis=0) ** 0.25}[kind]
    centre = FAMILIES["matrices-3"].centroid([np.diag(row).ravel() for row in entries], kind=kind)
    assert_allclose(centre, np.diag(wanted).ravel(), 1e-11)


def test_a_typed_potential_agrees_with_its_closed_form(kind):
    points = several(DIE, np.random.default_rng(1), 3)
    typed = geometry.family(LOG_SUM_EXP).centroid(DIE.natural(points), kind=kind)
    assert_allclose(DIE.from_natural(typed), DIE.centroid(points, kind=kind), 1e-11)


@pytest.mark.parametrize("name", FAMILIES)
def test_one_point_is_its_own_centroid(name, kind):
    family = FAMILIES[name]
    p, q = several(family, np.random.default_rng(2), 2)
    for points, weights in ((p, None), ([p, p, p], (1, 2, 4)), ([q, p], (0, 1e308))):
        assert_allclose(family.centroid(points, weights, kind), p, 100 * family.precision)


@pytest.mark.parametrize("name", CLOSED)
def test_batched_equals_looped(name, kind):
    family, rng = FAMILIES[name], np.random.default_rng(3)
    points, weights = several(family, rng, 2, 3), np.array([[[1, 0, 0]], [[1, 2, 3]]])
    looped = [[family.centroid(group, shares[0], kind) for group in points] for shares in weights]
    assert_allclose(family.centroid(points, weights, kind), looped, 1e-11)


def test_zeros_are_kept_as_they_are():
    points = [(0.5, 0.5, 0), (0.1, 0.4, 0.5)]
    assert_allclose(DIE.centroid(points), (0.3, 0.45, 0.25))
    assert_allclose(DIE.centroid(points, kind="e"), (1 / 3, 2 / 3, 0))
    assert_allclose(DIE.centroid(points, (3, 1), "fisher-rao"), DIE.geodesic(*points, 0.25, "fisher-rao"))
    assert_allclose(Categorical(500).centroid(np.eye(500), kind="fisher-rao"), 1 / 500)
    assert_allclose(Bernoulli().centroid([0, 1], (2, 1), "fisher-rao"), 0.25)
    assert_array_equal(Poisson().centroid([0, 2], kind="e"), 0)


def test_points_on_one_face_have_the_centroid_of_that_face(kind):
    face = Categorical(2).centroid([(0.2, 0.8), (0.7, 0.3)], kind=kind)
    points = [(0, 0.2, 0.8), (1, 0, 0), (0, 0.7, 0.3)]
    assert_allclose(DIE.centroid(points, (1, 0, 1), kind), (0, *face), 1e-14)
    assert_array_equal([family.centroid([0, 0], kind=kind) for family in (Bernoulli(), Poisson())], 0)


def test_rounded_probabilities_are_read_as_divided_by_their_sum(kind):
    points = np.array([(0.33, 0.33, 0.33), (0.11, 0.2, 0.7)])
    exact = DIE.centroid(points / points.sum(axis=1, keepdims=True), kind=kind)
    assert_allclose(DIE.centroid(points, kind=kind), exact, 1e-14)


@pytest.mark.parametrize(
    ("family", "points", "kind", "message"),
    [
        (DIE, [(1, 0, 0), (0, 0.5, 0.5)], "e", "each outcome has probability 0"),
        (Bernoulli(), [0, 1], "e", "each outcome has probability 0"),
        (DIE, [(0.5, 0.5, 0), (0.1, 0.4, 0.5)], "jeffreys", "infinite everywhere"),
        (Poisson(), [0, 1], "jeffreys", "infinite everywhere"),
        (geometry.family("x^2 + y^2", "x^2 + y^2 > 1"), [(2, 0), (-2, 0)], "e", "outside"),
    ],
)
def test_a_centroid_that_does_not_exist_is_refused(family, points, kind, message):
    with pytest.raises(NoSolution, match=message):
        family.centroid(points, kind=kind)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"points": []}, "no points"),
        ({"points": [(0, 1), (0, -1)]}, r"\(0, -1\) is outside"),
        ({"points": [(0, 1), (np.nan, 1)]}, "outside"),
        ({"points": [(0, 1), (0,)]}, "not a list of numbers"),
        ({"weights": (1, 2, 3)}, "2 points and 3 weights"),
        ({"weights": "heavy"}, "one number for each point"),
        *(
            ({"weights": bad}, "negative or not finite")
            for bad in [(0, 0), (2, -1), (1, np.inf), (1, np.nan)]
        ),
        ({"kind": "jeffrey"}, "jeffreys"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(BadInput, match=message):
        Gaussian().centroid(**{"points": [(0, 1), (1, 2)], **arguments})
