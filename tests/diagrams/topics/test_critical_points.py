import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.errors import BadInput
from duallyflat.geometry.coins import CONFORMAL
from tests.support.reading import kl, line, report


def binomial(u):
    return np.array([(1 - u) ** 2, 2 * u * (1 - u), u**2])


def drawn_at(p):
    """At the tangent of half its angle on the sphere from (1/2, 0, 1/2)."""
    first, middle, last = np.sqrt(p)
    across = np.array([(last - first) / np.sqrt(2), middle])
    return np.tan(np.arctan2(np.hypot(*across), (first + last) / np.sqrt(2)) / 2) * across / np.hypot(*across)


@pytest.mark.parametrize("seed", range(6))
def test_the_chart_keeps_angles_and_makes_the_binomials_a_semicircle(seed):
    p = np.random.default_rng(seed).dirichlet([2, 2, 2], 4)
    assert_allclose(CONFORMAL.inverse(CONFORMAL(p)), p)
    scale = 4 / (1 + (CONFORMAL(p) ** 2).sum(axis=1))  # of a sphere of radius 2
    assert_allclose(CONFORMAL.metric(p), scale[:, None, None] ** 2 * np.eye(2), atol=1e-10)
    assert_allclose(np.hypot(*CONFORMAL(binomial(p[:, 0]).T).T), np.tan(np.pi / 8))


@pytest.mark.parametrize("seed", range(12))
def test_the_feet_are_all_the_level_points_and_each_is_square(seed):
    p = np.random.default_rng(seed).dirichlet([3, 0.5, 3])
    values, panels = report("critical-points", {"p": p})
    heights = [kl(binomial(u), p) for u in 1 / (1 + np.exp(np.linspace(14, -14, 1500)))]
    turns = np.diff(np.sign(np.diff(heights)))
    assert (len(values["minima"]), len(values["maxima"])) == ((turns > 0).sum(), (turns < 0).sum())

    feet = sorted(values["minima"] + values["maxima"], key=lambda foot: foot[2])
    for index, foot in enumerate(feet):
        u = foot[1] / 2 + foot[2]
        assert_allclose(foot, binomial(u), 1e-7)
        # The model's velocity in η against the e-geodesic's in θ.
        assert np.log(p / foot) @ (u - 1, 1 - 2 * u, u) == pytest.approx(0, abs=1e-11)
        leg = line(panels["chart"][f"feet.{index}.leg"])
        assert_allclose(leg[[0, -1]], [drawn_at(p), drawn_at(foot)], atol=1e-12)
        assert_allclose(panels["profile"][f"feet.{index}.level"]["points"], [(u, kl(foot, p))])
    places, drawn = line(panels["profile"]["graph"]).T
    assert_allclose(drawn, [kl(binomial(u), p) for u in places])


def test_the_worked_example():
    values, _ = report("critical-points", {"p": "0.49,0.02,0.49"})
    assert_allclose(
        np.array(values["minima"] + values["maxima"]) @ (0, 0.5, 1), [0.024, 0.976, 0.5], atol=5e-4
    )
    assert_allclose(
        values["divergences_at_minima"] + values["divergences_at_maxima"], [0.669, 0.669, 1.273], atol=5e-4
    )


@pytest.mark.parametrize("p", [*np.random.default_rng(0).normal(size=(4, 2)), (1, 0), (0, 1e-5)])
def test_a_circle_is_square_to_its_nearest_and_farthest_points(p):
    values, panels = report("critical-points", {"p": p})
    unit = np.divide(p, np.hypot(*p))
    assert_allclose([*values["minima"], *values["maxima"]], [unit, -unit], atol=1e-9)
    assert_allclose(panels["chart"]["feet.1.point"]["points"], [-unit], atol=1e-9)
    assert values["divergences_at_maxima"] == [pytest.approx((1 + np.hypot(*p)) ** 2 / 2)]


@pytest.mark.parametrize("p", [(0.47, 0.08, 0.45), (0.2, 0.3, 0.5)])
def test_moving_p_changes_the_count_and_the_reverse_order_has_one_foot(p):
    topic = load_topic("critical-points", {"p": p})
    graphs = [topic.diagram(0, 0.5, 0.5, moved, 1).panels["arch"].marks for moved in (0, 1)]
    assert sorted(sum(name.endswith("level") for name in marks) for marks in graphs) == [1, 3]
    (foot,) = topic.reverse.critical
    assert_allclose(foot.point, binomial(p[1] / 2 + p[2]))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"p": (0, 0)}, "p: .*every point of the circle is critical"),
        ({"p": (100, 0)}, "p: its distance from the centre"),
        ({"p": (0.5, 0.5), "subfamily": "binomial"}, "p: .*length 3"),
        ({"p": (0.5, 1e-20, 0.5)}, "p: .*too small to draw"),
        ({"subfamily": "square"}, "subfamily: .*binomial, circle"),
    ],
)
def test_refusals(params, message):
    with pytest.raises(BadInput, match=message):
        load_topic("critical-points", params)
