"""One chart bends into the next: nothing pops, and the edge that moves is the family's own."""

from functools import cache

import numpy as np
import pytest
from matplotlib.path import Path

from duallyflat import Plot
from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.marks import Forbidden, Point
from duallyflat.diagrams.sources import topic_from
from duallyflat.layout.lines import distances, points_at
from duallyflat.layout.panels import place_panel
from duallyflat.layout.rows import PlotArea
from duallyflat.layout.shapes import Box, Fill, Stroke
from duallyflat.layout.style import VIDEO

BOX = Box(0, 0, 800, 600)
SPOTS = np.random.default_rng(0).uniform(0, 1, (1500, 2)) * (800, 600)
# The points come near the edges, so that each chart shows its own.
ROUTES = {
    "gaussian": (["ordinary", "expectation", "natural"], [(-1, 0.5), (2, 6)]),
    "categorical": (["natural", "triangle", "roots"], [(0.7, 0.2, 0.1), (0.1, 0.3, 0.6)]),
    "gamma": (["ordinary", "expectation", "natural"], [(0.4, 0.3), (6, 4)]),
    "beta": (["natural", "expectation"], [(0.4, 0.5), (8, 6)]),
    "positive-measures": (["expectation", "natural"], [(0.2, 3), (4, 0.2)]),
    "log(1 + exp(x) + exp(y))": (["natural", "expectation"], [(-3, 2), (2, -3)]),
    "bernoulli": (["expectation", "natural"], [0.03, 0.9]),
    "exponential": (["ordinary", "natural", "expectation"], [0.1, 3]),
}


@cache
def topic_of(family):
    def picture():
        charts, points = ROUTES[family]
        plot = Plot(family, charts=charts)
        for point in points:
            plot.point(point)
        return plot

    return topic_from(picture)()


def panel_at(family, position):
    return topic_of(family).diagram(chart=position).panels["chart"]


def on_page(panel, spots=SPOTS):
    """How dark the shading is at some spots, the lines that can be seen, and the opacity of each text."""
    placed = place_panel(Diagram({"chart": panel}), "chart", PlotArea(BOX, 650), VIDEO)
    shading, lines = np.zeros(len(spots)), [np.empty((0, 2))]
    for _, shape, opacity in placed.layers:
        if isinstance(shape, Fill):
            shading += opacity * ~np.any(
                [Path(each).contains_points(spots) for each in shape.polygons[1:]], 0
            )
        elif isinstance(shape, Stroke) and opacity > 0.02:
            for line in shape.lines:
                along = distances(line)
                lines.append(points_at(line, along, np.arange(0, along[-1], 2)))
    texts = {name: label.opacity for name, label in placed.labels.items() if label.opacity > 0.02}
    return shading, np.vstack(lines) @ (1, 1j), texts


def assert_alike(first, second):
    (shading, lines, texts), (other_shading, other_lines, other_texts) = on_page(first), on_page(second)
    assert (np.abs(shading - other_shading) > 0.02).mean() < 0.003
    for some, others in ((lines, other_lines), (other_lines, lines)):
        assert all(np.abs(others - spot).min() < 2.5 for spot in some[::7])
    assert texts == pytest.approx(other_texts, abs=0.02)
    assert first.presence == pytest.approx(second.presence, abs=0.02)


@pytest.mark.parametrize("family", ROUTES)
def test_nothing_pops_at_either_end_or_halfway(family):
    for start in range(len(ROUTES[family][0]) - 1):
        for end, beside in ((start, start + 1e-6), (start + 1, start + 1 - 1e-6)):
            still, moving = panel_at(family, end), panel_at(family, beside)
            assert (still.title, still.x, still.y) == (moving.title, moving.x, moving.y)
            assert_alike(still, moving)
        assert_alike(panel_at(family, start + 0.5 - 1e-6), panel_at(family, start + 0.5 + 1e-6))


@pytest.mark.parametrize("family", ROUTES)
def test_at_rest_the_panel_has_only_the_marks_of_its_chart(family):
    for position, chart in enumerate(ROUTES[family][0]):
        assert panel_at(family, position).marks.keys() == topic_of(family).figure().panels[chart].marks.keys()


def shares(panel, coordinates):
    low, high = np.transpose([panel.x.limits, panel.y.limits])
    return (coordinates - low) / (high - low)


@pytest.mark.parametrize("position", [0.2, 0.5, 0.9])
def test_the_line_of_no_width_bends_into_the_parabola(position):
    old, new, now = (panel_at("gaussian", each) for each in (0, 1, position))
    (edge,) = (mark for mark in now.marks.values() if isinstance(mark, Forbidden))
    mean = np.linspace(-6, 6, 40001)
    before, after = shares(old, np.c_[mean, 0 * mean]), shares(new, np.c_[mean, mean**2])
    true, drawn = before + position * (after - before), shares(now, edge.allowed.points)
    seen = drawn[np.abs(drawn - 0.5).max(axis=1) < 0.5]
    assert len(seen) > 15
    assert seen[:, 1] == pytest.approx(np.interp(seen[:, 0], *true.T), abs=1e-5)
    assert edge.opacity == 1


def test_the_old_grid_and_axes_go_with_the_points_and_the_new_grid_is_straight():
    old, new, now = (panel_at("positive-measures", each) for each in (0, 1, 0.7))
    weights = np.geomspace(1e-3, 10, 20001)[:, None]
    across = (0.3 * shares(old, weights) + 0.7 * shares(new, np.log(weights)))[:, 0]
    upright = [line for line in now.marks["backdrop.sheet"].lines if np.ptp(line[:, 0]) < 1e-9]
    found = [np.interp(shares(now, line[0])[0], across, weights[:, 0]) for line in upright]
    assert found == pytest.approx([1, 2, 3, 4], abs=1e-4)
    ruler = now.marks["backdrop.ruler"]
    assert ruler.opacity > 0.5
    assert all((line[0] == line[1]).sum() == 1 for line in ruler.lines)

    old, new, now = (panel_at("categorical", each) for each in (0, 1, 0.4))
    logits = np.c_[np.full(97, old.x.limits[0]), np.linspace(*old.y.limits[::-1], 97)]
    odds = np.exp(np.c_[np.zeros(97), logits])
    triangle = odds / odds.sum(axis=1, keepdims=True) @ [[0, 0], [1, 0], [0.5, 0.75**0.5]]
    left_axis = shares(now, now.marks["backdrop.axes"].lines[0])
    assert left_axis == pytest.approx(0.6 * shares(old, logits) + 0.4 * shares(new, triangle))


@pytest.mark.parametrize(("family", "position"), [("gaussian", 1.5), ("bernoulli", 0.5), ("beta", 0.5)])
def test_an_edge_that_one_chart_has_at_infinity_is_out_of_view_on_the_way(family, position):
    assert not on_page(panel_at(family, position))[0].any()
    assert on_page(panel_at(family, int(position)))[0].any()


@pytest.mark.parametrize("family", [name for name in ROUTES if name != "categorical"])
def test_no_point_is_ever_in_the_shade(family):
    for position in np.arange(0.01, len(ROUTES[family][0]) - 1, 0.07):
        panel = panel_at(family, position)
        points = np.array([mark.at for mark in panel.marks.values() if isinstance(mark, Point)])
        assert on_page(panel, shares(panel, points) * BOX[2:])[0].tolist() == [0, 0]


def test_the_edge_of_infinite_width_comes_from_above():
    plot = Plot("gaussian", charts=["ordinary", "natural"])
    plot.points([(-1, 0.5), (2, 6)])
    topic = topic_from(lambda: plot)()
    before, landed = (on_page(topic.diagram(chart=at).panels["chart"])[0] for at in (0.9, 1))
    assert landed.any()
    assert not before.any()


def test_the_panel_is_named_for_most_of_the_way():
    assert np.mean([panel_at("gaussian", at).presence for at in np.linspace(0, 1, 51)]) > 0.9
