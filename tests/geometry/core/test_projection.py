"""Projections, critical points and the em algorithm."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat.errors import BadInput
from duallyflat.geometry import Arc, Categorical, Euclidean, Flat, Gaussian, NoSolution, em
from duallyflat.geometry.coins import SHARES, Binomials, Observed
from duallyflat.geometry.core.projection import angle, divergence
from tests.support.families import FAMILIES, several

TRIANGLE = Categorical(3)
BINOMIALS = Arc(TRIANGLE, lambda u: np.stack([(1 - u) ** 2, 2 * u * (1 - u), u**2], axis=-1))
CIRCLE = Arc(Euclidean(2), lambda u: np.stack([np.cos(u), np.sin(u)], axis=-1), (0, 2 * np.pi), closed=True)


def summary(critical_points):
    return [critical.parameter for critical in critical_points], [
        critical.nature for critical in critical_points
    ]


@pytest.mark.parametrize("flatness", ["e", "m"])
@pytest.mark.parametrize("p", [(1.5, 1), (40, 0.01), (0, 3)])
def test_both_feet_on_the_gaussians_of_mean_zero(flatness, p):
    centred = Flat(Gaussian(), [(0, 1), (0, 2)], flatness)
    # A search along a line sees the divergence, and so loses digits in proportion to its size.
    tolerance = 1e-13 * (100 + (p[0] / p[1]) ** 2)
    assert_allclose(centred.project(p, "m"), (0, np.hypot(*p)), 1e-11)
    assert_allclose(centred.project(p, "e"), (0, p[1]), tolerance)


@pytest.mark.parametrize("flatness", ["e", "m"])
@pytest.mark.parametrize("name", [name for name, family in FAMILIES.items() if family.dim > 1])
def test_the_matching_projection_obeys_pythagoras(name, flatness):
    family = FAMILIES[name]
    p, *through = several(family, np.random.default_rng(1), 3 if family.dim == 2 else 4)
    foot = Flat(family, through, flatness).project(p)
    leftovers = family.leftover(p, foot, through) if flatness == "e" else family.leftover(through, foot, p)
    assert_allclose(leftovers, 0, atol=1e-9)
    chart = family.flat_chart(flatness)
    assert np.linalg.matrix_rank(chart([foot, *through[1:]]) - chart(through[0]), 1e-8) == len(through) - 1


def test_projecting_onto_independence_multiplies_the_marginals():
    independent = Flat(
        Categorical(4),
        [np.outer((a, 1 - a), (b, 1 - b)).ravel() for a, b in [(0.5, 0.5), (0.2, 0.5), (0.5, 0.2)]],
        "e",
    )
    joint = np.array([[0.6, 0.1], [0.05, 0.25]])
    assert_allclose(independent.project(joint.ravel()), np.outer(joint.sum(1), joint.sum(0)).ravel(), 1e-13)
    assert_allclose(independent([1, 1]), np.outer((0.2, 0.8), (0.2, 0.8)).ravel())
    with pytest.raises(BadInput, match="only on lines"):
        independent.project(joint.ravel(), "e")


def test_a_curved_arc_has_two_minima_and_a_maximum():
    p = (0.49, 0.02, 0.49)
    found = BINOMIALS.critical_points(p, "e")
    parameters, natures = summary(found)
    assert natures == ["minimum", "maximum", "minimum"]
    # Setting the slope to 0 gives logit(u) = (2u − 1) log 49.
    u = np.array(parameters)
    assert_allclose(np.log(u / (1 - u)), (2 * u - 1) * np.log(49), atol=1e-10)
    assert_allclose([critical.divergence for critical in found], [0.669, 1.273, 0.669], atol=5e-4)
    assert summary(BINOMIALS.critical_points(p, "m")) == ([pytest.approx(0.5)], ["minimum"])


def test_an_arc_and_the_flat_line_it_traces_agree():
    line, p = Flat(TRIANGLE, BINOMIALS([0.3, 0.6]), "e"), (0.55, 0.02, 0.43)
    for kind in ("e", "m"):
        assert_allclose(line.project(p, kind), BINOMIALS.project(p, kind), 1e-9)
    traced = Arc(TRIANGLE, lambda u: line(u[:, None]), (-8, 8), tangent=line.tangent)
    assert summary(traced.critical_points(p, "e"))[1] == ["minimum", "maximum", "minimum"]


@pytest.mark.parametrize("angle", [0, 1, np.pi])
def test_a_circle_has_a_nearest_and_a_farthest_point(angle):
    found = {critical.nature: critical.point for critical in CIRCLE.critical_points(3 * CIRCLE(angle), "m")}
    assert len(CIRCLE.critical_points(3 * CIRCLE(angle), "m")) == 2
    assert_allclose([found["minimum"], found["maximum"]], CIRCLE([angle, angle + np.pi]), atol=1e-11)


def test_close_and_degenerate_critical_points():
    parabola = Arc(Euclidean(2), lambda u: np.stack([u, u**2], axis=-1), (-2, 3))
    # The slope is 2u³ + (1 − 2y)u − x.
    parameters, natures = summary(parabola.critical_points((0, 0.5 + 1e-4), "m"))
    assert natures == ["minimum", "maximum", "minimum"]
    assert_allclose(parameters, [-0.01, 0, 0.01], atol=1e-8)
    assert summary(parabola.critical_points((0, 0.5), "m")) == ([pytest.approx(0, abs=1e-6)], ["minimum"])
    assert summary(parabola.critical_points((-4, 3.5), "m")) == (pytest.approx([1]), ["inflection"])


def test_the_foot_can_be_an_end_of_the_arc():
    assert_allclose(Arc(TRIANGLE, BINOMIALS, (0.1, 0.3)).project((0.1, 0.1, 0.8), "m"), BINOMIALS(0.3))


def test_refusals():
    with pytest.raises(NoSolution, match="every point is critical"):
        CIRCLE.critical_points((0, 0), "m")
    with pytest.raises(BadInput, match="leaves the family"):
        Arc(TRIANGLE, BINOMIALS, (0.5, 2)).critical_points((0.2, 0.3, 0.5), "m")
    with pytest.raises(BadInput, match="adds no direction"):
        Flat(Gaussian(), [(0, 1), (0, 2), (0, 3)], "e")


def test_em_descends_to_a_pair_of_mutual_feet():
    data = Flat(TRIANGLE, [(0.3, 0.6, 0.1), (0.05, 0.75, 0.2)], "m")
    history = em(data, BINOMIALS, BINOMIALS(0.1), 40)
    assert history.points.shape == (81, 3)
    assert_allclose(history.divergences[:2], TRIANGLE.kl(history.points[1], history.points[[0, 2]]))
    assert (np.diff(history.divergences) <= 1e-14).all()
    on_data, on_model = history.points[-2:]
    assert_allclose(data.project(on_model), on_data, atol=1e-6)
    everywhere = TRIANGLE.kl(
        data(np.linspace(-0.9, 1.19, 300)[:, None, None]), BINOMIALS(np.linspace(0.01, 0.99, 300))
    )
    assert history.divergences[-1] == pytest.approx(everywhere.min(), abs=1e-4)


@pytest.mark.parametrize("seed", range(40))
def test_the_fit_to_an_e_line_matches_its_statistic_however_saturated(seed):
    p, a, b = (each / each.sum() for each in 10 ** np.random.default_rng(seed).uniform(-8, 0, (3, 3)))
    foot, statistic = Flat(TRIANGLE, [a, b], "e").project(p), np.log(b / a)
    assert foot @ statistic == pytest.approx(p @ statistic, abs=1e-12)
    assert np.linalg.det([np.ones(3), statistic, np.log(foot / a)]) == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize("kind", ["e", "m"])
@pytest.mark.parametrize("name", [name for name, family in FAMILIES.items() if family.dim == 2])
def test_the_projection_of_a_lines_own_kind_is_square_and_lowest(name, kind):
    family = FAMILIES[name]
    p, *through = several(family, np.random.default_rng(1), 3)
    line = Flat(family, through, kind)
    foot = line.project(p, kind)
    assert angle(family, p, foot, line.tangent(foot), kind) == pytest.approx(np.pi / 2, abs=1e-7)
    rivals = family.geodesic(*through, np.linspace(0, 1, 50), kind)
    assert divergence(family, p, foot, kind) <= divergence(family, p, rivals, kind).min()


def test_a_tangent_keeps_the_digits_that_values_lose():
    found = Binomials().critical_points((0.5, 1e-12, 0.5), "e")
    odds = np.array(summary(found)[0])
    assert summary(found)[1] == ["minimum", "maximum", "minimum"]
    assert_allclose(odds, np.tanh(odds / 2) * np.log(1e12), atol=1e-11)


@pytest.mark.parametrize("seed", range(5))
def test_the_coins_closed_forms_are_the_general_projections(seed):
    rng = np.random.default_rng(seed)
    p, data = rng.dirichlet([2, 2, 2]), Observed(rng.uniform())
    for special, general in (
        (Binomials(), Flat(TRIANGLE, BINOMIALS([0.3, 0.6]), "e")),
        (data, Flat(TRIANGLE, data([0.3, 0.6]), "m")),
    ):
        for kind in ("e", "m"):
            foot = special.project(p, kind)
            assert_allclose(foot, general.project(p, kind), 1e-11)
            assert angle(TRIANGLE, p, foot, special.tangent(foot), kind) == pytest.approx(np.pi / 2)
    assert_allclose(SHARES.inverse(SHARES(p)), p)
