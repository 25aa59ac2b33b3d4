"""A ball holds more than a flat one where curvature is negative, and less where it is positive."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.cameras import Camera, Window, window
from duallyflat.diagrams.diagram import Axis, Diagram, Panel, at_aspect, framing
from duallyflat.diagrams.marks import (
    ABOVE,
    BELOW,
    Curve,
    Label,
    Marks,
    Point,
    Polyline,
    Region,
    Shade,
    Shape,
    between,
    xy,
)
from duallyflat.diagrams.numbers import readout, written
from duallyflat.diagrams.ranges import ranged
from duallyflat.diagrams.space import Space
from duallyflat.diagrams.surfaces import Floor, Graph
from duallyflat.diagrams.topic import Topic, reused
from duallyflat.geometry import Array, Categorical, Family, Gaussian
from duallyflat.geometry.arrays import between as blend
from duallyflat.geometry.arrays import column
from duallyflat.geometry.curved import ball_ratio, ball_series, geodesic_circle
from duallyflat.geometry.curved.embeddings import Dome, Embedding, Plane, Saddle
from duallyflat.geometry.euclidean import Euclidean

ORDER = 72

LARGEST = 1.23  # a ball about the middle of the triangle touches its sides at 1.231
FAR = 6.0  # a radius at which the series has plainly failed
SWING = 28  # degrees that the camera may turn either way

_AROUND = np.linspace(-np.pi, np.pi, 145)
_OUTWARD = np.linspace(0, 1, 33)
_RINGS, _SPOKES = column(np.arange(1, 5) / 4), column(_AROUND[::12])
_ALONG_A_SIDE = np.sin(np.linspace(0, np.pi / 2, 145)) ** 2  # evenly spaced on the sphere
_CORNERS = np.array([[0, 0], [1, 0], [0.5, sqrt(0.75)]])
_POLAR = ((_RINGS, _AROUND), (_OUTWARD, _SPOKES))
_CUT_ON_TOP = np.array([[0, -1], [1, 0]])
_SAMPLED = np.arange(1, 9) / 8  # the radii at which the series is marked
_ASPECT, _PRINTED_ASPECT = 0.95, 1.3
_CAMERA = Camera(azimuth=-55, elevation=33)


class World(NamedTuple):
    """A family with a centre, a linear `chart` of it, and its true `shape` in space over a `floor`."""

    name: str
    family: Family
    centre: tuple[float, ...]
    chart: Array
    shape: Embedding
    floor: Floor
    marker: Shape


WORLDS = {
    "gaussian": World(
        "Gaussians",
        Gaussian(),
        (0, 1),
        np.diag([sqrt(0.5), 1]),
        Saddle(),
        Floor.rectangle((-1.15, 1.15), (-1.04, 1.04)),
        "square",
    ),
    "plane": World(
        "the plane",
        Euclidean(2),
        (0, 0),
        np.eye(2),
        Plane(),
        Floor.rectangle((-1.3, 1.3), (-1.3, 1.3)),
        "circle",
    ),
    "simplex": World(
        "three outcomes", Categorical(3), (1 / 3,) * 3, _CORNERS, Dome(), Floor.circle(1.66), "triangle"
    ),
}
_SIDES = {"gaussian": 135, "plane": ABOVE, "simplex": 235}
_TITLES = {key: f"{each.name}, $R = {written(each.shape.curvature)}$" for key, each in WORLDS.items()}


def _flat_window(radius: float, aspect: float = _ASPECT) -> Window:
    return Window(*at_aspect((-1.1 * radius, 1.1 * radius), (-1.05 * radius, 1.55 * radius), aspect))


def _net(rings: Array, spokes: Array) -> Marks:
    """A ball in a panel's coordinates, from its circles and its radii."""
    return {
        "ball": Shade([[np.vstack([spokes[0], rings[-1], spokes[-1, ::-1]])]], "fisher", 0.2),
        "ball.rings": Polyline(rings[:-1], role="fisher", weight="hair"),
        "ball.spokes": Polyline(spokes, role="fisher", weight="hair"),
        "ball.edge": Polyline(rings[-1], role="fisher", dash="solid"),
    }


class CurvatureVolume(Topic):
    parameters = {
        "radius": ranged(0.01, LARGEST, "r, the Fisher–Rao radius of balls that fit in the triangle")
    }

    def __init__(self, radius: float = 1.0) -> None:
        self.radius, self.params = radius, {"radius": radius}
        self.reach = min(LARGEST, 2 * radius)
        """The largest radius that a picture of the given one has room for."""
        self.values = {
            f"{name}_{key}": function(WORLDS[key].shape.curvature, radius)
            for name, function in (("ratio", ball_ratio), ("series", ball_series))
            for key in ("gaussian", "simplex")
        }

    def diagram(
        self,
        radius: float,
        reach: float,
        span: float,
        charted: float = 0,
        turn: float = 0,
        laid: float = 0,
        cut: float = 0,
    ) -> Diagram:
        """The surfaces have room for the radius `reach`, and the graph for `span`. In the charts the radius
        is `charted`. The camera has made a `turn`. Balls that are `cut` are `laid` flat by that share."""
        panels = {"ratios": self._ratios_panel(radius, span)}
        readouts = {"radius": readout(radius, 1), "charted": readout(charted, 1)}
        for key, world in WORLDS.items():
            shown = min(radius, reach)
            marks = self._body(key, reach, turn)[1]
            if not laid:
                marks = marks | self._standing(key, shown, reach, turn)
            if cut:
                marks = marks | self._lying(key, shown, reach, turn, laid)
            view = self._window(reach).toward(_flat_window(reach), laid)
            panels[key] = view.panel(_TITLES[key], marks)
            panels[f"{key}-chart"] = self._chart_panel(key, charted)
            readouts[key] = self._ratio(ball_ratio(world.shape.curvature, radius))
            readouts[f"{key}_series"] = self._ratio(ball_series(world.shape.curvature, radius))
        return Diagram(panels, readouts)

    def _ratio(self, value: Array) -> str:
        """With enough decimals to tell the given ball from a flat one."""
        return rf"\num{{{value:.{4 if self.radius >= 0.2 else 7}f}}}"

    @reused
    def _chart_panel(self, key: str, radius: float) -> Panel:
        _, family, centre, chart, *_ = WORLDS[key]
        rings = geodesic_circle(family, centre, radius * _RINGS, _AROUND - np.pi / 2) @ chart
        spokes = geodesic_circle(family, centre, radius * _OUTWARD, _SPOKES - np.pi / 2) @ chart
        marks = _net(rings, spokes) | {"ball.centre": Point(centre @ chart, small=True)}
        if key == "gaussian":
            x, y = Axis((-1.3, 1.3), r"\mu/\sqrt{2}"), Axis((0, 2.6), r"\sigma")
        elif key == "plane":
            x, y = Axis((-1.5, 1.5), "x"), Axis((-1.5, 1.5), "y")
        else:
            x, y = Axis((-0.1, 1.1), shown=False), Axis((-0.2, 1), shown=False)
            marks["backdrop.sides"] = Polyline(_CORNERS[[0, 1, 2, 0]], role="muted", weight="thin")
            for outcome, (corner, side) in enumerate(zip(_CORNERS, (BELOW, BELOW, ABOVE), strict=True)):
                marks[f"backdrop.{outcome}"] = Label(f"$p_{outcome} = 1$", corner, "muted", side, "tick")
        return Panel(WORLDS[key].name, x, y, marks, aspect=1)

    @reused
    def _graph(self, key: str, reach: float) -> Graph:
        world = WORLDS[key]
        floor = Floor(world.floor.centre, world.floor.arms * reach / LARGEST, world.floor.disc)
        return Graph(world.shape.height, floor)

    @reused
    def _window(self, reach: float, swing: float = SWING, aspect: float = _ASPECT) -> Window:
        """One for all three, so that they share a scale."""
        rims = [self._graph(key, reach).rim.reshape(-1, 3)[::4] for key in WORLDS]
        return window(np.vstack(rims), _CAMERA.orbit(-swing, swing)[::3], 0.02, aspect)

    @reused
    def _body(self, key: str, reach: float, turn: float) -> tuple[Space, Marks]:
        graph, shape = self._graph(key, reach), WORLDS[key].shape
        space = Space(_CAMERA.turned(turn), graph)
        marks = space.body("surface")
        del marks["surface.mesh"]
        if isinstance(shape, Dome):
            sides = shape.under(blend(np.eye(3)[:, None], np.eye(3)[[1, 2, 0], None], _ALONG_A_SIDE))
            on_the_patch = np.hypot(*sides[0].T) < graph.floor.arms[0, 0]
            if on_the_patch.sum() > 1:
                marks["surface.sides"] = space.line(graph.above(sides[:, on_the_patch]), "ink", "thin")
        return space, marks

    @reused
    def _in_space(self, key: str, radius: float, reach: float) -> list[Array]:
        """The ball's circles and radii. They start and end on the side away from the camera."""
        shape, graph, facing = WORLDS[key].shape, self._graph(key, reach), np.radians(_CAMERA.azimuth)
        return [graph.above(shape.place(radius * share, angle + facing)) for share, angle in _POLAR]

    @reused
    def _standing(self, key: str, radius: float, reach: float, turn: float) -> Marks:
        (rings, spokes), (space, _) = self._in_space(key, radius, reach), self._body(key, reach, turn)
        return {
            "net.rings": space.line(rings[:-1], "fisher", "thin", behind=False),
            "net.spokes": space.line(spokes[1:], "fisher", "thin", behind=False),
            "net.edge": space.line(rings[-1], "fisher", dash="solid"),
            "net.centre": space.point((0, 0, 0), small=True),
        }

    @reused
    def _lying(self, key: str, radius: float, reach: float, turn: float, laid: float) -> Marks:
        shape, (space, _) = WORLDS[key].shape, self._body(key, reach, turn)
        rings, spokes = (shape.laid_flat(radius * share, angle) @ _CUT_ON_TOP for share, angle in _POLAR)
        before = map(space.camera, self._in_space(key, radius, reach))
        marks = _net(*(blend(start, end, laid) for start, end in zip(before, (rings, spokes), strict=True)))
        if not shape.curvature:
            return marks
        arc = np.arctan2(*spokes[-1, -1]) * np.linspace(1, -1, 25)
        rim = radius * xy(np.sin(arc), np.cos(arc))
        outline = Polyline(np.vstack([spokes[-1], rim, spokes[0, ::-1]]), role="gap", weight="thin")
        wedge, word = (Region(outline, "solid"), "overlap") if shape.curvature < 0 else (outline, "gap")
        return marks | {"wedge": wedge, "wedge.label": Label(word, (0, radius), "gap", ABOVE, "tick")}

    @reused
    def _ratios(self, span: float) -> tuple[Marks, Axis]:
        marks: Marks = {}
        for key, world in WORLDS.items():
            curvature, end = world.shape.curvature, min(span, LARGEST) if key == "simplex" else span

            def exact(r: Array, curvature: float = curvature) -> Array:
                return xy(r, ball_ratio(curvature, r))

            anchors, side = exact(end * np.array([0.8, 0.9, 0.7, 0.55])), _SIDES[key]
            marks[f"exact.{key}"] = Curve(exact, between(0, end), role="fisher", dash="solid")
            marks[f"exact.{key}.label"] = Label(
                f"$R = {written(curvature)}$", anchors, "fisher", side, "tick"
            )
            if curvature:
                radii = span * _SAMPLED[span * _SAMPLED <= end]
                series = xy(radii, ball_series(curvature, radii))
                marks[f"series.{key}"] = Point(series, role="cross", small=True, hollow=True)
            if curvature < 0:
                marks["series.label"] = Label("series", series[[2, 3, 4]], "cross", 120, "tick")
        excess = float(ball_ratio(-1, span)) - 1
        # Ticks very near 1 are written as offsets, from the axis's name.
        name = r"\mathrm{ratio}" if span < 0.5 else ""
        return marks, Axis(framing(max(1 - 0.8 * excess, 0.6), 1 + excess, margin=0.05), name)

    @reused
    def _ratios_panel(self, radius: float, span: float) -> Panel:
        marks, y = self._ratios(span)
        now = {
            f"now.{key}": Point(xy(radius, ball_ratio(world.shape.curvature, radius)), world.marker)
            for key, world in WORLDS.items()
            if key != "simplex" or radius <= LARGEST
        }
        x = Axis((0, 1.04 * span), r"\mathrm{radius}\ r")
        return Panel(r"area over $\pi r^2$", x, y, marks | now, shifts=True)

    def figure(self) -> Diagram:
        pose = self.radius, self.reach, self.reach
        standing, lying = self.diagram(*pose), self.diagram(*pose, laid=1, cut=1)
        still = self._window(self.reach, 0, _PRINTED_ASPECT)
        panels = {key: still.panel(_TITLES[key], standing.panels[key].marks) for key in WORLDS}
        for key, panel in lying.for_print("gaussian", "simplex", without=["surface"]).panels.items():
            title = rf"$R = {written(WORLDS[key].shape.curvature)}$: area ${standing.readouts[key]}\,\pi r^2$"
            panels[f"{key}-flat"] = _flat_window(self.radius, _PRINTED_ASPECT).panel(title, panel.marks)
        panels["ratios"] = standing.panels["ratios"]
        return Diagram(panels, standing.readouts).for_print(*panels)

    def caption(self) -> str:
        return (
            "Geodesic balls of radius $r$ at three scalar curvatures $R$, on surfaces whose lengths are "
            "Fisher–Rao lengths. When each circle is laid flat at its true length, the ball overlaps itself "
            r"or leaves a gap. The graph gives its exact area over $\pi r^2$ (lines) and the series "
            "$1 - Rr^2/(6(n + 2))$ for dimension $n = 2$ (small circles)."
        )
