"""What is drawn as hidden, against rays marched through the surface in small steps."""

import numpy as np
import pytest
from matplotlib.path import Path

from duallyflat.diagrams.core.marks import Shade
from duallyflat.diagrams.space.cameras import Camera, window
from duallyflat.diagrams.space.space import Space
from duallyflat.diagrams.space.surfaces import TURN, Floor, Graph, Sphere
from duallyflat.geometry.numerics.arrays import stacked
from duallyflat.layout.drawing import shapes_of
from duallyflat.layout.shapes import Box, Viewport
from duallyflat.layout.style import VIDEO

SQUARE = Floor.rectangle((-1, 1), (-1, 1))
GRAPHS = {
    "saddle": Graph(lambda p: p[..., 0] * p[..., 1], SQUARE),
    "bowl": Graph(lambda p: 1.2 * p[..., 0] ** 2 + 0.5 * p[..., 1] ** 2 - 0.5, Floor.circle(1)),
    "hull": Graph(lambda p: p**2 @ (0.4, 1) - 0.5, Floor(np.zeros(2), np.eye(2), disc=0.4)),
    "convex": Graph(lambda p: np.log1p(np.exp(3 * p).sum(axis=-1)) / 2 - 1, SQUARE),
}
each_graph = pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
each_seed = pytest.mark.parametrize("seed", range(4))


def random_camera(rng):
    return Camera(rng.uniform(0, 360), rng.uniform(5, 40), tallness=rng.uniform(0.5, 1.2))


def marched(graph, camera, points, start=1e-4):
    """How many times the ray from each point goes through the graph."""
    rays = points[:, None] + np.linspace(start, 6, 3000)[:, None] * camera.toward
    over = (np.abs(rays[..., 0]) < 1) & (rays[..., :2] ** 2 @ (graph.floor.disc, 1) < 1)
    above = rays[..., 2] > graph.height(rays[..., :2])
    return ((above[:, 1:] != above[:, :-1]) & over[:, 1:] & over[:, :-1]).sum(axis=1)


def windings(polygons, points):
    turns = [(polygon[:, None] - points) @ (1, 1j) for polygon in polygons]
    return np.round(sum(np.angle(z[1:] / z[:-1]).sum(axis=0) for z in turns) / (2 * np.pi))


def test_the_camera_is_right_handed_and_looks_along_its_own_direction():
    assert Camera(0, 0)(np.eye(3)) == pytest.approx(np.array([[0, 0], [1, 0], [0, 1]]))
    assert Camera(-90, 90)(np.eye(3)) == pytest.approx(np.array([[1, 0], [0, 1], [0, 0]]))
    camera = Camera(33, 21, ((0, 4), (-1e3, 0), (5, 5.1)), 0.7)
    assert camera((2, -500, 5.05) + 3 * camera.toward) == pytest.approx([0, 0], abs=1e-12)


def test_a_shifted_camera_moves_the_picture_sideways():
    camera, nodes = Camera(33, 21, ((0, 4), (-9, 0), (5, 6)), 0.7), GRAPHS["saddle"].nodes
    assert camera.shifted(2.5)(nodes) == pytest.approx(camera(nodes) + np.array([2.5, 0]))


def test_a_sheet_under_a_surface_is_tinted_only_where_it_shows():
    space = Space(Camera(20, 30), GRAPHS["bowl"])
    (tint,) = space.plane("sheet", (0, 0, -0.5), np.eye(3)[:2], under=True)["sheet.shade"].layers
    spots = stacked(*np.random.default_rng(0).uniform(-0.97, 0.97, (2, 300)), -0.5)
    hidden = marched(space.surface, space.camera, spots) > 0
    assert 30 < hidden.sum() < 270
    assert ((windings(tint, space.camera(spots)) == 0) != hidden).sum() <= 3


def test_a_window_holds_a_whole_turn():
    nodes, camera = GRAPHS["saddle"].nodes, Camera(10, 20)
    x, y = window(nodes, camera.orbit())
    assert all(Box(x[0], y[0], x[1], y[1]).holds(camera.turned(by)(nodes)).all() for by in range(0, 360, 7))


@each_graph
@each_seed
def test_a_graph_hides_what_rays_say(graph, seed):
    rng = np.random.default_rng(seed)
    camera = random_camera(rng)
    points = np.vstack([rng.uniform(-1.3, 1.3, (150, 3)), graph.above(rng.uniform(-0.7, 0.7, (150, 2)))])
    assert (graph.hides(points, camera) != (marched(graph, camera, points) > 0)).sum() <= 1


@each_graph
@each_seed
def test_shading_covers_the_outline_once(graph, seed):
    """Sheets that overlap on the page must not darken it twice."""
    rng = np.random.default_rng(seed)
    camera, spots = random_camera(rng), rng.uniform(-1.2, 1.2, (300, 2))
    met = marched(graph, camera, spots @ camera.frame[:2] / camera.scale, start=-6) > 0
    whole, *shadows = graph.shading(camera)
    layers = sum(np.abs(windings([polygon], spots)) for polygon in whole)
    assert met.sum() > 15
    assert (layers != met).sum() <= 3
    assert all(((windings(shadow, spots) != 0) & ~met).sum() <= 3 for shadow in shadows)


@each_seed
def test_lines_on_a_sphere_are_cut_at_its_outline(seed):
    rng = np.random.default_rng(seed)
    space = Space(Camera(rng.uniform(0, 360), rng.uniform(10, 60)), Sphere())
    equator = space.line(stacked(np.cos(TURN), np.sin(TURN), 0))
    seen, hidden = np.vstack(equator.seen), np.vstack(equator.hidden)
    assert seen[:, 1].max() < 1e-3
    assert hidden[:, 1].min() > -1e-3
    assert np.ptp(seen[:, 0]) == pytest.approx(2, abs=2e-3)


def test_a_line_through_a_sphere_is_hidden_from_its_outline_to_where_it_comes_out():
    space = Space(Camera(0, 30), Sphere())
    axis = space.line([(0, 0, -2), (0, 0, 2)])
    (hidden,) = axis.hidden
    assert len(axis.seen) == 2
    assert hidden[[0, -1], 1] == pytest.approx([-1, np.sqrt(3) / 2], abs=3e-3)
    assert space.line([(0, 0, -2), (0, 0, 2)], behind=False).hidden == []


def test_points_and_arrowheads_say_when_they_are_behind():
    space = Space(Camera(0, 10), Sphere())
    assert [space.point((x, 0, 0)).hollow for x in (2, 1, 0, -1, -2)] == [False, False, True, True, True]
    assert space.arrow((0, 2, 0), (-2, 0, 0)).head_hidden
    assert not space.arrow((-2, 0, 0), (0, 2, 0)).head_hidden


def test_shading_stays_in_its_panel_and_keeps_its_holes():
    view = Viewport((-0.8, 0.8), (-0.8, 0.8), Box(0, 0, 100, 100))
    circle = stacked(np.cos(TURN), np.sin(TURN))
    (ring,) = shapes_of(Shade([[circle, 0.3 * circle[::-1]]]), view, VIDEO)
    assert view.box.holds(np.vstack(ring.polygons)).all()
    assert Path(ring.polygons[0]).contains_point((45, 55))
    assert windings(ring.polygons, np.array([[45, 55], [85, 20]])).tolist() == [0, 1]


def test_the_near_wall_of_a_bowl_is_shaded_more_than_the_far_one():
    bowl, camera = GRAPHS["bowl"], Camera(0, 25)
    walls = camera(bowl.above([(0.9, 0), (-0.9, 0)]))
    near, far = sum(windings(layer, walls) != 0 for layer in bowl.shading(camera))
    assert near > far + 3 > 3


@each_graph
def test_the_rim_is_closed_and_the_mesh_ends_on_it(graph):
    ends = np.vstack([graph.rim.reshape(-1, 3), graph.mesh[:, [0, -1]].reshape(-1, 3)])
    assert np.maximum(ends[:, 0] ** 2, ends[:, :2] ** 2 @ (graph.floor.disc, 1)) == pytest.approx(1)
    tips = graph.rim[:, [0, -1]].reshape(-1, 3)
    assert ((np.abs(tips[:, None] - tips).max(axis=-1) < 1e-7).sum(axis=1) == 2).all()
