"""Divergence balls and Fisher–Rao balls."""

from math import inf, log, pi, sqrt

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import lambertw, rel_entr

from duallyflat import geometry
from duallyflat.errors import BadInput
from duallyflat.geometry import Bernoulli, Beta, Categorical, Exponential, Gamma, Gaussian, Poisson
from duallyflat.geometry.curved import geodesic_circle
from tests.support import reference
from tests.support.families import FAMILIES, TYPED_GAUSSIAN, several
from tests.support.samples import LOG_SUM_EXP
from tests.support.textbook import ORACLES

pytestmark = pytest.mark.filterwarnings("error")

KINDS = ["e", "m", "fisher-rao"]
SURFACES = [name for name, family in FAMILIES.items() if family.dim == 2]
AROUND = np.linspace(0, 2 * pi, 24, endpoint=False)
DIE = Categorical(3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", FAMILIES)
def test_the_boundary_has_the_stated_divergence(name, kind):
    family, rng, count = FAMILIES[name], np.random.default_rng(0), 5 if kind == "fisher-rao" else 40
    centres, others = several(family, rng, 2, count)
    radii = 10 ** rng.uniform(-2, -0.5 if name == "function" else 0.3, count)
    ball = family.ball(centres, radii, kind)
    points, cut = ball.along(family.velocity(centres, others, "e"))
    x, c = points[~cut], centres[~cut]
    measure = {"e": family.kl, "m": lambda c, x: family.kl(x, c), "fisher-rao": family.distance}[kind]
    found = measure(c, x)
    # Near a probability of 1, the next float already has another divergence.
    spacing = np.abs(measure(c, np.nextafter(x, 0)) - found) if name == "bernoulli" else 0
    assert len(found) >= count / 2
    assert (np.abs(found - radii[~cut]) <= max(1e-12, 100 * family.precision) * found + spacing).all()


@pytest.mark.parametrize("kind", ["e", "m"])
@pytest.mark.parametrize(
    ("name", "centre", "radius"),
    [
        ("gaussian", (0, 1), 1e-4),
        ("gaussian", (0, 1e-40), 40),
        ("categorical", (0.9, 0.09, 0.01), 0.5),
        ("categorical", (1, 1e-9, 2e-9), 1e-10),
        ("positive-measures", (1e-3, 5), 0.02),
        ("exponential", (3,), 200),
        ("gamma", (0.7, 3), 12),
        ("beta", (0.5, 40), 6),
    ],
)
def test_the_boundary_against_mpmath(name, centre, radius, kind):
    oracle, (points, cut) = ORACLES[name], FAMILIES[name].ball(centre, radius, kind).boundary(AROUND[::3])
    assert kind == "m" or not cut.any()
    with mp.workdps(150):
        pairs = ([oracle.read(x), oracle.read(centre)] for x in points[~cut])
        found = [float(oracle.kl(*pair[:: 1 if kind == "m" else -1])) for pair in pairs]
    assert len(found) >= 2
    assert_allclose(found, radius, 1e-13)


@pytest.mark.parametrize("radius", [0.01, 0.9, 30])
def test_the_ends_in_one_dimension_are_lambert_functions(radius):
    ends = -lambertw(-np.exp(-1 - radius), [-1, 0]).real  # the roots of x − 1 − log x = radius
    assert_allclose(Exponential().ball(2, radius, "e")([0, pi])[:, 0], 2 * ends, 1e-13)
    assert_allclose(Exponential().ball(2, radius, "m")([pi, 0])[:, 0], 2 / ends, 1e-13)
    assert_allclose(Poisson().ball(1, radius, "e")([0, pi])[:, 0], ends, 1e-13)
    assert_allclose(geometry.family("-log(x)").ball(1, radius, "e")([0, pi])[:, 0], ends, 1e-13)


@pytest.mark.parametrize(("family", "p", "q", "expected"), list(reference.cases("chernoff")))
def test_balls_of_the_chernoff_information_touch_at_its_point(family, p, q, expected):
    information, point = expected[0], expected[2:]
    towards = family.velocity([p, q], point, "e" if isinstance(family, Gamma) else "m")
    assert_allclose(family.ball([p, q], information, "m").along(towards).points, [point, point], 1e-12)


@pytest.mark.parametrize(("family", "p", "q", "expected"), list(reference.cases("kl")))
def test_divergences_of_points_on_the_edge(family, p, q, expected):
    for centre, point, kind in [(q, p, "m"), (p, q, "e")]:
        if family.contains(centre):
            assert_allclose(family.ball(centre, 1, kind).divergence(point), expected, 1e-12)
        else:
            with pytest.raises(BadInput, match="above 0"):
                family.ball(centre, 1, kind)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", SURFACES)
def test_a_small_ball_is_the_fisher_ellipse(name, kind):
    family, length = FAMILIES[name], 1e-5
    (centre,) = several(family, np.random.default_rng(1), 1)
    points = family.ball(centre, length if kind == "fisher-rao" else length**2 / 2, kind)(AROUND[::5])
    wanted = family.turn(centre, (1, 0), AROUND[::5]) / family.norm(centre, (1, 0))
    assert family.norm(centre, family.velocity(centre, points, "e") / length - wanted).max() < 1e-4


@pytest.mark.parametrize("kind", ["e", "m"])
@pytest.mark.parametrize("name", SURFACES)
def test_a_ball_is_convex_in_its_own_chart_and_runs_counter_clockwise(name, kind):
    family = FAMILIES[name]
    corners = family.flat_chart(kind)(
        family.ball(several(family, np.random.default_rng(2), 1), 0.4, kind)(AROUND)
    )
    sides = np.roll(corners, -1, axis=0) - corners
    assert (np.linalg.det(np.stack([sides, np.roll(sides, -1, axis=0)], axis=1)) > -1e-12).all()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["gaussian", "categorical", "gamma", "bernoulli", "typed-2"])
def test_batched_equals_looped(name, kind):
    family, radii = FAMILIES[name], np.array([0, 0.3, 0.8])
    centres = several(family, np.random.default_rng(3), 2)
    points, cut = family.ball(centres[:, None], radii, kind).boundary(AROUND[::12, None, None] + 0.2)
    assert (points.shape, cut.shape) == ((2, 2, 3, family.size), (2, 2, 3))
    for i, j, k in np.ndindex(cut.shape):
        alone = family.ball(centres[j], radii[k], kind).boundary(AROUND[12 * i] + 0.2)
        assert_allclose(points[i, j, k], alone.points, 1e-11, strict=True)
        assert cut[i, j, k] == alone.cut
    assert_allclose(points[0, :, 0], centres, 1e-15)


def test_an_m_ball_is_cut_by_the_triangle_and_an_e_ball_is_not():
    centre, radius = np.array([0.6, 0.3, 0.1]), 0.3
    ball = DIE.ball(centre, radius, "m")
    points, cut = ball.boundary(np.linspace(0, 2 * pi, 400))
    found = rel_entr(points, centre).sum(axis=-1)
    # The least divergence on the side where outcome i has probability 0 is −log(1 − centre[i]).
    assert list((points[cut] == 0).any(axis=0)) == list(-np.log1p(-centre) < radius) == [False, False, True]
    assert (points[cut, 2] == 0).all() and (found[cut] < radius).all() and ball.contains(points[cut]).all()
    assert_allclose(found[~cut], radius, 1e-13)
    assert_allclose(points.sum(axis=-1), 1, 1e-15)
    assert DIE.ball(centre, -log(0.1) + 1e-9, "m").boundary(AROUND).cut.all()
    points, cut = DIE.ball(centre, 20, "e").boundary(AROUND)
    assert not cut.any() and DIE.contains(points).all()


@pytest.mark.parametrize(
    ("family", "centre", "radius", "kind", "edge"),
    [
        (Bernoulli(), 0.2, -log(0.8), "m", (pi, 0)),
        (Bernoulli(), 0.2, -log(0.2), "m", (0, 1)),
        (Bernoulli(), 0.5, pi / 2, "fisher-rao", (0, 1)),
        (Poisson(), 3, 3, "m", (pi, 0)),
        (Poisson(), 4, 4, "fisher-rao", (pi, 0)),
        (geometry.family("x log x"), 3, 3, "e", (pi, 0)),
        (geometry.family("x^2/2", "-1, 2"), 0, 2, "m", (0, 2)),
        (geometry.family("x^2/2", "-1, 2"), 0, 1, "fisher-rao", (pi, -1)),
    ],
)
def test_an_interval_is_cut_from_exactly_the_radius_that_reaches_the_edge(family, centre, radius, kind, edge):
    angle, end = edge
    points, cut = family.ball(centre, radius * np.array([1 - 1e-7, 1 + 1e-7, 5]), kind).boundary(angle)
    assert list(cut) == [False, True, True]
    assert_allclose(points[1:], end, 1e-14, 1e-14)


@pytest.mark.parametrize("kind", KINDS)
def test_a_domain_cuts_a_ball(kind):
    family = geometry.family("(x^2 + y^2)/2", "x < 0.6")
    points, cut = family.ball((0, 0), 1 if kind == "fisher-rao" else 0.5, kind).boundary(AROUND)
    assert list(cut) == list(np.cos(AROUND) > 0.6)
    lengths = 0.6 / np.maximum(np.cos(AROUND), 0.6)
    assert_allclose(points.T, lengths * [np.cos(AROUND), np.sin(AROUND)], atol=1e-14)
    assert family.contains(points).all()


def test_a_ball_that_is_unbounded_in_theta_is_cut_at_the_edge_of_eta():
    typed, centre = geometry.family(LOG_SUM_EXP), np.array([0.5, 0.3, 0.2])
    points, cut = typed.ball(DIE.natural(centre), 0.8, "m").boundary(AROUND)
    probabilities = DIE.from_natural(points)
    assert 0 < cut.sum() < len(cut)
    assert (probabilities[cut].min(axis=-1) == 0).all() and (DIE.kl(probabilities[cut], centre) < 0.8).all()
    assert_allclose(DIE.kl(probabilities[~cut], centre), 0.8, 1e-12)


def test_fisher_rao_balls_of_a_typed_potential_are_those_of_its_closed_form():
    known, centre = Gaussian(), (1, 2)
    points = geometry.family(TYPED_GAUSSIAN).ball(known.natural(centre), 1.5, "fisher-rao")(AROUND)
    assert_allclose(known.from_natural(points), geodesic_circle(known, centre, 1.5, AROUND), 1e-11, 1e-11)
    mu, sigma = known.ball(centre, 1.5, "fisher-rao")(AROUND).T
    rho = 1.5 / sqrt(2)
    assert_allclose(np.hypot((mu - 1) / sqrt(2), sigma - 2 * np.cosh(rho)), 2 * np.sinh(rho), 1e-14)


@pytest.mark.parametrize("radius", [1.2, 4])
def test_fisher_rao_geodesics_stop_where_the_metric_ends(radius):
    # In the coordinates 2√x and 2√y this family is a Euclidean quadrant.
    points, cut = geometry.family("x log x + y log y").ball((0.25, 9), radius, "fisher-rao").boundary(AROUND)
    assert list(cut) == list(radius * np.cos(AROUND) < -1)
    lengths = radius / np.maximum(1, -radius * np.cos(AROUND))
    wanted = np.transpose([1 + lengths * np.cos(AROUND), 6 + lengths * np.sin(AROUND)])
    assert_allclose(2 * np.sqrt(points[~cut]), wanted[~cut], 1e-11)
    assert_allclose(2 * np.sqrt(points[cut]), wanted[cut], atol=1e-3)


@pytest.mark.parametrize("kind", ["e", "m"])
@pytest.mark.parametrize("name", [name for name in FAMILIES if name != "function"])
def test_a_huge_ball_is_cut_where_floats_end(name, kind):
    family = FAMILIES[name]
    centre, *others = several(family, np.random.default_rng(4), 3)
    ball = family.ball(centre, 60, kind)
    points, cut = ball.along(family.velocity(centre, others, "e"))
    assert (ball.divergence(points)[cut] < 60).all()
    assert_allclose(ball.divergence(points)[~cut], 60, 1e-5)


def test_what_is_outside_the_family_is_outside_the_ball():
    points = [(0.5, 0.5, 0), (0.4, 0.3, 0.3), (0.6, 0.5, -0.1), (0.4, 0.4, 0.4), (np.nan, 0.5, 0.5)]
    assert list(DIE.ball([1 / 3] * 3, 9, "m").contains(points)) == [True, True, False, False, False]
    assert list(DIE.ball([1 / 3] * 3, 9, "e").contains(points)) == [False, True, False, False, False]
    assert (
        FAMILIES["multivariate-normal"].ball((0, 0, 1, 0, 0, 1), 9, "m").divergence((0, 0, 1, 2, 2, 1)) == inf
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Gaussian().ball([(0, 1), (0, -1)], 1, "m"), r"\(0, -1\) is outside"),
        (lambda: Gaussian().ball("wide", 1, "m"), "not a list of numbers"),
        (lambda: Gaussian().ball((0, 1), -1, "m"), "negative"),
        (lambda: Gaussian().ball((0, 1), np.nan, "m"), "not finite"),
        (lambda: Gaussian().ball([(0, 1), (0, 2)], (1, 2, 3), "m"), "one for each centre"),
        (lambda: Gaussian().ball((0, 1), 1, "fisher"), "did you mean 'fisher-rao'"),
        (lambda: Gaussian().ball((0, 1), 1, "m")(inf), "angle is not finite"),
        (lambda: Beta().ball((1, 1), 1, "m").along((0, 0)), "not all 0"),
        (lambda: Categorical(4).ball([0.25] * 4, 1, "m")(0), "`along`"),
        (lambda: geometry.family("x^4 + y^4").ball((0, 1), 1, "m"), "too flat"),
        (lambda: geometry.family("x^4 - x^2").ball(1, 20, "e")(pi), "not convex"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(BadInput, match=message):
        call()
