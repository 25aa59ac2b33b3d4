"""What is particular to each family, against SciPy and known values."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, stats

from duallyflat import geometry
from duallyflat.errors import BadInput
from duallyflat.geometry import (
    Beta,
    Categorical,
    Exponential,
    Gamma,
    Gaussian,
    MultivariateNormal,
    PositiveDefinite,
)
from tests.support.families import covariance, several


@pytest.mark.parametrize(
    ("family", "p", "reference"),
    [
        (Gaussian(), (1, 2), stats.norm(1, 2)),
        (Exponential(), (2,), stats.expon(scale=0.5)),
        (Gamma(), (0.6, 2), stats.gamma(0.6, scale=0.5)),
        (Gamma(), (300, 400), stats.gamma(300, scale=1 / 400)),
        (Beta(), (0.5, 3), stats.beta(0.5, 3)),
        (Beta(), (1, 1), stats.beta(1, 1)),
    ],
)
def test_densities_and_quantiles(family, p, reference):
    x, u = np.array([-1, 0, 0.2, 0.75, 1, 3]), np.linspace(0, 1, 6)
    assert_allclose(family.density(p, x), reference.pdf(x), 1e-11)
    assert_allclose(family.quantile(p, u), reference.ppf(u), 1e-12)
    assert_allclose(family.dual_potential(p), -reference.entropy(), 1e-12, 1e-14)


@pytest.mark.parametrize(
    ("name", "p", "message"),
    [
        ("gaussian", (0, 0), "sigma > 0"),
        ("gaussian", (np.nan, 1), "outside"),
        ("gaussian", (0, 1, 2), "length 2, not 3"),
        ("gaussian", [(0, 1), (0, 2)], "one point"),
        ("gaussian", "wide", "not a list of numbers"),
        ("categorical", (0.5, 0.5, 0), "above 0"),
        ("categorical", (0.5, 0.4, 0.3), "sum to 1"),
        ("bernoulli", 1, "between 0 and 1"),
        ("poisson", -2, "above 0"),
        ("gamma", (1, -1), "above 0"),
        ("beta", (0, 1), "above 0"),
        ("multivariate-normal", (0, 0, 1, 2, 2, 1), "positive-definite"),
        ("positive-definite", (1, 0.5, 0, 1), "symmetric"),
        ("positive-definite", (-1, 0, 0, -1), "positive-definite"),
    ],
)
def test_bad_points_are_refused(name, p, message):
    with pytest.raises(BadInput, match=message):
        geometry.family(name).validate(p)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Gaussian().geodesic((0, 1), (1, 1), 0.5, "fisher"), "did you mean 'fisher-rao'"),
        (lambda: Gaussian().reach((0, 1), (1, 1), "fisher-rao"), "choose from e, m"),
        (lambda: Gaussian().path((0, 1), (1, 1)).length_to(2), "from 0 to 1"),
        (lambda: Categorical(1), "from 2 to"),
        (lambda: Categorical(4).turn([0.25] * 4, (1, 0, 0), 1), "two dimensions"),
        (lambda: Categorical(3).from_natural((0, 0, 0)), "leave out outcome 0"),
        (lambda: Gamma().from_expectation((1, 1)), "no point of the gamma family"),
        (lambda: Beta().from_expectation((-0.1, -0.1)), "no point of the beta family"),
        (lambda: Gamma().geodesic((1, 1), (2, 1), 1.5, "fisher-rao"), "between its ends"),
        (lambda: geometry.potential("softplus").legendre(1.5), "never has slope 1.5"),
    ],
)
def test_bad_requests_are_refused(call, message):
    with pytest.raises(BadInput, match=message):
        call()


@pytest.mark.parametrize("third", [0.33, 0.333])
def test_rounded_probabilities_are_rescaled(third):
    assert_allclose(Categorical(3).validate([third] * 3), 1 / 3)
    for kind in ("e", "m", "fisher-rao"):
        assert_allclose(Categorical(3).path([third] * 3, (0.7, 0.2, 0.1), kind)(0), 1 / 3)


def test_triangle_and_centred_charts_point_the_same_way():
    charts, nearly_sure = Categorical(3).charts, np.eye(3) + 1e-15
    corners = np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]])
    assert_allclose(charts["triangle"](nearly_sure), corners, atol=1e-14)
    centred, logits = charts["centred"](nearly_sure), np.log(nearly_sure[0])
    outward = (corners - corners.mean(axis=0)) * np.sqrt(3)
    assert_allclose(centred, outward * np.linalg.norm(logits - logits.mean()), atol=1e-12)


@pytest.mark.parametrize("q", [(1, 1e-12, 3e-12), (1e-12, 1, 3e-12), (1e-300, 0.4, 0.6), (1, 1e-300, 1e-200)])
def test_a_quarter_turn_at_a_saturated_point(q):
    family = Categorical(3)
    u = family.velocity(q, (0.5, 0.3, 0.2), "m")
    u /= family.norm(q, u)
    v = family.turn(q, u, np.pi / 2)
    assert_allclose([family.norm(q, v), family.inner(q, u, v)], [1, 0], atol=1e-9)


@pytest.mark.parametrize("kind", ["e", "m"])
def test_following_a_gaussian_does_not_depend_on_where_it_is(kind):
    far, near = (Gaussian().follow((mu, 1.5), (0.5, 0.25), 0.8, kind) for mu in (1e8, 0))
    assert far[1] == near[1]
    assert_allclose(far[0], 1e8 + near[0], 1e-16)


def test_concentrated_gammas_and_betas_are_nearly_gaussian():
    distance = Gaussian().distance((0, 1), (3, 2))
    means, variances = 0.5 + 1e-3 * np.array([0, 3]), (1e-3 * np.array([1, 2])) ** 2
    assert_allclose(Gamma().distance(*np.transpose([means**2, means] / variances)), distance, 1e-2)
    assert_allclose(Beta().distance(*np.transpose([means, 1 - means] * (0.25 / variances))), distance, 1e-3)


@pytest.mark.parametrize(("family", "low", "high"), [(Gamma(), -6, 8), (Beta(), -3, 4)])
@pytest.mark.parametrize("count", [3, pytest.param(100, marks=pytest.mark.slow)])
@pytest.mark.slow
def test_distant_solves_add_up(family, low, high, count):
    for p, q in 10 ** np.random.default_rng(count).uniform(low, high, (count, 2, 2)):
        path = family.path(p, q, "fisher-rao")
        assert_allclose(family.distance(path(0.3), [p, q]), np.array([0.3, 0.7]) * path.length, 1e-9)


@pytest.mark.parametrize("kind", ["e", "m", "fisher-rao"])
def test_a_normal_in_one_dimension_is_a_gaussian(kind):
    t = np.linspace(0, 1, 5)
    for p, q in [((0, 1), (4, 0.5)), ((1, 2), (1 + 2**-20, 2 + 2**-21))]:
        expected = Gaussian().path(p, q, kind)
        path = MultivariateNormal(1).path(np.power(p, [1, 2]), np.power(q, [1, 2]), kind)
        assert_allclose(path(t), expected(t) ** [1, 2], 1e-12, 1e-14)
        assert_allclose(path.length, expected.length, 1e-12)


def test_normal_geodesics_obey_the_geodesic_equation():
    family, h = MultivariateNormal(3), 1e-3
    path = family.path(*several(family, np.random.default_rng(2), 2), "fisher-rao")
    before, now, after = path(0.4 + h * np.array([-1, 0, 1]))
    shift, spread = family.moments((after - before) / (2 * h))
    gain = spread @ np.linalg.inv(family.moments(now)[1])
    expected = family.point(gain @ shift, gain @ spread - np.outer(shift, shift))
    assert_allclose((after - 2 * now + before) / h**2, expected, atol=1e-4)


def test_the_solved_normal_distance_meets_the_closed_forms():
    family, cov = MultivariateNormal(2), np.array([[2, 0.5], [0.5, 1]])
    p, nudge = family.point((0, 0), cov), 1e-9 * family.point((1, 2), np.eye(2))
    for q in (family.point((8, -3), cov), family.point((0, 0), np.diag([30, 0.1]))):
        exact, solved = family.path(p, q, "fisher-rao"), family.path(p, q + nudge, "fisher-rao")
        assert_allclose(solved.length, exact.length, 1e-8)
        assert_allclose(solved(0.4), exact(0.4), atol=1e-7)
    product = np.hypot(Gaussian().distance((0, 1), (8, 2)), Gaussian().distance((0, 1), (0, 100)))
    assert_allclose(family.distance((0, 0, 1, 0, 0, 1), (8, 0, 4, 0, 0, 1e4)), product, 1e-13)


def test_log_det_geometry():
    rng, family = np.random.default_rng(4), PositiveDefinite(3)
    p, q = covariance(rng, 3), covariance(rng, 3)
    ratio = np.linalg.solve(q.reshape(3, 3), p.reshape(3, 3))
    assert_allclose(family.kl(p, q), np.trace(ratio) - np.log(np.linalg.det(ratio)) - 3)
    assert_allclose(family.distance(p, q), np.linalg.norm(np.log(np.linalg.eigvals(ratio))))
    assert_allclose(family.geodesic(p, q, 0.5, "fisher-rao"), (q.reshape(3, 3) @ linalg.sqrtm(ratio)).ravel())


@pytest.mark.parametrize(
    "family", [MultivariateNormal(2), MultivariateNormal(3), PositiveDefinite(3), Categorical(5)]
)
def test_closed_curvatures_match_the_cubic_tensor(family):
    rng = np.random.default_rng(6)
    p, *others = several(family, rng, family.size + 1)
    spanning = family.velocity(p, others, "e")
    sizes, axes = np.linalg.eigh(family.inner(p, spanning[:, None], spanning))
    frame = (axes[:, sizes > 1e-9] / np.sqrt(sizes[sizes > 1e-9])).T @ spanning

    def gram(v, t):
        moved = family.follow(p, v, t, "e")
        carried = family.transport(p, moved, frame, "e")
        return family.inner(moved, carried[:, None], carried)

    cubic = np.array([(gram(v, 1e-5) - gram(v, -1e-5)) / 2e-5 for v in frame])
    expected = ((cubic**2).sum() - (np.einsum("abb->a", cubic) ** 2).sum()) / 4
    assert_allclose(family.scalar_curvature(p), expected, 1e-6)
