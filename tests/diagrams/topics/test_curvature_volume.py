import numpy as np
import pytest

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.diagrams.topics.curvature_volume.balls import LARGEST, WORLDS
from duallyflat.errors import BadInput
from duallyflat.geometry import Categorical, Gaussian
from duallyflat.geometry.curved import geodesic_circle, room
from duallyflat.geometry.curved.embeddings import Dome
from tests.support.reading import line, report

RADII = [1, *np.random.default_rng(0).uniform(0.2, LARGEST, 3)]


def area(outline):
    x, y = np.transpose(outline)
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def length(points):
    return np.linalg.norm(np.diff(points, axis=0), axis=-1).sum()


@pytest.mark.parametrize("r", RADII)
def test_the_overlap_and_the_gap_are_the_difference_from_a_flat_ball(r):
    values, panels = report("curvature-volume", {"radius": r})
    exact = {"gaussian": 4 * (np.cosh(r / 2**0.5) - 1) / r**2, "simplex": 8 * (1 - np.cos(r / 2)) / r**2}
    for (key, ratio), curvature in zip(exact.items(), (-1, 0.5), strict=True):
        assert values[f"ratio_{key}"] == pytest.approx(ratio, rel=1e-12)
        assert values[f"series_{key}"] == pytest.approx(1 - curvature * r**2 / 24)
        share = area(line(panels["balls"][f"{key}.wedge"])) / area(line(panels["balls"]["plane.ball.edge"]))
        assert share == pytest.approx(abs(ratio - 1), rel=3e-3)
        assert panels["ratios"][f"now.{key}"]["points"][0] == pytest.approx([r, ratio])
        radii, series = np.transpose(panels["ratios"][f"series.{key}"]["points"])
        assert series == pytest.approx(1 - curvature * radii**2 / 24)
    circle = 2 * np.pi * 2**0.5 * np.sinh(r / 2**0.5)
    lying = load_topic("curvature-volume", {}).diagram(r, LARGEST, LARGEST, laid=1, cut=1).panels["gaussian"]
    assert area(lying.marks["wedge"].outline.points) == pytest.approx(
        np.pi * r**2 * (exact["gaussian"] - 1), rel=3e-3
    )
    assert length(lying.marks["ball.edge"].points) == pytest.approx(circle, rel=2e-4)


@pytest.mark.parametrize("key", WORLDS)
@pytest.mark.parametrize("seed", range(5))
def test_any_path_on_a_surface_has_its_length_in_the_family(key, seed):
    world, rng, t = WORLDS[key], np.random.default_rng(seed), np.linspace(0, 1, 400)
    radii, angles = (np.interp(t, (0, 1), rng.uniform(0, top, 2)) for top in (LARGEST, 7))
    places, path = (
        world.shape.place(radii, angles),
        geodesic_circle(world.family, world.centre, radii, angles),
    )
    in_space = np.column_stack([places, world.shape.height(places)])
    assert length(in_space) == pytest.approx(world.family.distance(path[1:], path[:-1]).sum(), rel=1e-5)


def test_the_largest_ball_touches_the_sides_of_the_triangle():
    most = room(Categorical(3), (1 / 3,) * 3)
    assert most - 0.001 < LARGEST < most
    assert Dome().under(np.array([0.5, 0.5, 0])) == pytest.approx(Dome().place(most, -np.pi / 2))


def test_the_edges_in_the_charts_are_at_the_radius():
    panels = load_topic("curvature-volume", {}).diagram(1, 1, 1, charted=0.8).panels
    gaussians = panels["gaussian-chart"].marks["ball.edge"].points * (2**0.5, 1)
    assert Gaussian().distance((0, 1), gaussians) == pytest.approx(0.8)
    x, y = panels["simplex-chart"].marks["ball.edge"].points.T
    top = y / 0.75**0.5
    overlap = np.sqrt(np.array([1 - x - top / 2, x - top / 2, top]) / 3).sum(axis=0)
    assert 2 * np.arccos(overlap) == pytest.approx(0.8)


@pytest.mark.parametrize("radius", [0, -1, 1.24, "wide"])
def test_errors(radius):
    with pytest.raises(BadInput, match=r"^radius: "):
        load_topic("curvature-volume", {"radius": radius})
