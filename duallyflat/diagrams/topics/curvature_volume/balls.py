"""Geodesic balls in three families of constant curvature: in a chart, in their true shape, and laid flat."""

from collections.abc import Callable
from math import sqrt
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.atlases.categorical import TRIANGLE_CORNERS
from duallyflat.diagrams.core.diagram import Axis, Panel, at_aspect, framing, within
from duallyflat.diagrams.core.formatting import written
from duallyflat.diagrams.core.marks import ABOVE, BELOW, Label, Marks, Point, Polyline, Region, Shade, xy
from duallyflat.diagrams.core.topic import memoize
from duallyflat.diagrams.space.cameras import Camera, Window, window
from duallyflat.diagrams.space.space import Space
from duallyflat.diagrams.space.surfaces import Floor, Graph
from duallyflat.geometry import Array, Categorical, Family, Gaussian
from duallyflat.geometry.curved import geodesic_circle
from duallyflat.geometry.curved.embeddings import Dome, Embedding, Plane, Saddle
from duallyflat.geometry.families.euclidean import Euclidean
from duallyflat.geometry.numerics.arrays import column, floats, lerp

LARGEST = 1.23  # a ball about the middle of the triangle touches its sides at 1.231
SWING = 16  # degrees that the camera may turn either way

_AROUND = np.linspace(-np.pi, np.pi, 145)
_OUTWARD = np.linspace(0, 1, 33)
_RINGS, _SPOKES = column(np.arange(1, 5) / 4), column(_AROUND[::12])
_ALONG_A_SIDE = np.sin(np.linspace(0, np.pi / 2, 145)) ** 2  # evenly spaced on the sphere
_POLAR = ((_RINGS, _AROUND), (_OUTWARD, _SPOKES))
_CUT_ON_TOP = np.array([[0, -1], [1, 0]])
_CAMERA = Camera(azimuth=-61, elevation=35)


class World(NamedTuple):
    """A family with a centre, a linear `chart` of it, and its true `shape` in space."""

    name: str
    family: Family
    centre: tuple[float, ...]
    chart: Array
    shape: Embedding


WORLDS = {
    "gaussian": World("Gaussians", Gaussian(), (0, 1), np.diag([sqrt(0.5), 1]), Saddle()),
    "plane": World("the plane", Euclidean(2), (0, 0), np.eye(2), Plane()),
    "simplex": World("three outcomes", Categorical(3), (1 / 3,) * 3, TRIANGLE_CORNERS, Dome()),
}
_FLOORS = {  # under the largest balls
    "gaussian": Floor.rectangle((-1.15, 1.15), (-1.04, 1.04)),
    "plane": Floor.circle(1.45),
    "simplex": Floor.circle(1.66),
}
_PRINTED_REACH = {"gaussian": 1.05, "plane": 0.97, "simplex": 0.84}  # in radii
_TRIANGLE: Marks = {
    "backdrop.sides": Polyline(TRIANGLE_CORNERS[[0, 1, 2, 0]], role="muted", weight="thin", backdrop=True),
    **{
        f"backdrop.{k}": Label(f"$p_{k} = 1$", TRIANGLE_CORNERS[k], "muted", side, "tick", backdrop=True)
        for k, side in enumerate((BELOW, BELOW, ABOVE))
    },
}
_TITLES = {key: f"{each.name}, $R = {written(each.shape.curvature)}$" for key, each in WORLDS.items()}


def _flat_window(radius: float) -> Window:
    return Window(*at_aspect((-1.05 * radius, 1.05 * radius), (-1.03 * radius, 1.3 * radius), 1))


def _net(rings: Array, spokes: Array) -> Marks:
    """A ball in a panel's coordinates, from its circles and its radii."""
    return {
        "ball": Shade([[np.vstack([spokes[0], rings[-1], spokes[-1, ::-1]])]], "fisher", 0.2),
        "ball.rings": Polyline(rings[:-1], role="fisher", weight="hair"),
        "ball.spokes": Polyline(spokes, role="fisher", weight="hair"),
        "ball.edge": Polyline(rings[-1], role="fisher", dash="solid"),
    }


def _laid_flat(key: str, radius: float) -> list[Array]:
    """A ball's circles and radii, with the cut upward."""
    return [WORLDS[key].shape.laid_flat(radius * share, angle) @ _CUT_ON_TOP for share, angle in _POLAR]


def _wedge(key: str, spokes: Array, seen: Callable[[Array], Array], side: float) -> Marks:
    """The overlap or the gap between the first and last radii of a ball that is laid flat."""
    if not (curvature := WORLDS[key].shape.curvature):
        return {}
    radius, arc = np.hypot(*spokes[-1, -1]), np.arctan2(*spokes[-1, -1]) * np.linspace(1, -1, 25)
    rim = radius * xy(np.sin(arc), np.cos(arc))
    outline = Polyline(seen(np.vstack([spokes[-1], rim, spokes[0, ::-1]])), role="gap", weight="thin")
    wedge, word = (Region(outline, "solid"), "overlap") if curvature < 0 else (outline, "gap")
    return {"wedge": wedge, "wedge.label": Label(word, seen(rim[12]), "gap", side, "tick")}


@memoize
def chart_panel(key: str, radius: float) -> Panel:
    name, family, centre, chart, _ = WORLDS[key]
    rings = geodesic_circle(family, centre, radius * _RINGS, _AROUND - np.pi / 2) @ chart
    spokes = geodesic_circle(family, centre, radius * _OUTWARD, _SPOKES - np.pi / 2) @ chart
    marks = _net(rings, spokes) | {"ball.centre": Point(centre @ chart, small=True)}
    if key == "gaussian":
        x, y = Axis((-1.3, 1.3), r"\mu/\sqrt{2}"), Axis((0, 2.6), r"\sigma")
    elif key == "plane":
        x, y = Axis((-1.5, 1.5), "x"), Axis((-1.5, 1.5), "y")
    else:
        x, y = Axis((-0.1, 1.1), shown=False), Axis((-0.2, 1), shown=False)
        marks |= _TRIANGLE
    return Panel(name, x, y, marks, aspect=1)


@memoize
def _graph(key: str, reach: float) -> Graph:
    floor = _FLOORS[key]
    return Graph(WORLDS[key].shape.height, Floor(floor.centre, floor.arms * reach / LARGEST, floor.disc))


@memoize
def _window(key: str, reach: float) -> Window:
    """The three windows have one size, so that they share a scale, but each has its own centre."""
    cameras = _CAMERA.orbit(-SWING, SWING)
    views = {each: window(_graph(each, reach).nodes[::2, ::2], cameras, 0.01) for each in WORLDS}
    width = float(np.ptp(list(views.values()), axis=-1).max())
    return Window(*(framing(limits, margin=0, least=width) for limits in views[key]))


@memoize
def _body(key: str, reach: float, camera: Camera) -> tuple[Space, Marks]:
    graph, shape = _graph(key, reach), WORLDS[key].shape
    space = Space(camera, graph)
    marks = space.body("surface")
    del marks["surface.mesh"]
    if isinstance(shape, Dome):
        sides = shape.under(lerp(np.eye(3)[:, None], np.eye(3)[[1, 2, 0], None], _ALONG_A_SIDE))
        on_the_patch = np.hypot(*sides[0].T) < graph.floor.arms[0, 0]
        if on_the_patch.sum() > 1:
            marks["surface.sides"] = space.line(graph.above(sides[:, on_the_patch]), "ink", "thin")
    return space, marks


@memoize
def _in_space(key: str, radius: float, reach: float) -> list[Array]:
    """The ball's circles and radii. They start and end on the side away from the camera."""
    shape, graph, facing = WORLDS[key].shape, _graph(key, reach), np.radians(_CAMERA.azimuth)
    return [graph.above(shape.place(radius * share, angle + facing)) for share, angle in _POLAR]


@memoize
def _on_surface(key: str, radius: float, reach: float, camera: Camera) -> Marks:
    (rings, spokes), (space, _) = _in_space(key, radius, reach), _body(key, reach, camera)
    return {
        "net.rings": space.line(rings[:-1], "fisher", "thin", behind=False),
        "net.spokes": space.line(spokes[1:], "fisher", "thin", behind=False),
        "net.edge": space.line(rings[-1], "fisher", dash="solid"),
        "net.centre": space.point((0, 0, 0), small=True),
    }


@memoize
def _flattening(key: str, radius: float, reach: float, camera: Camera, laid: float) -> Marks:
    before = map(camera, _in_space(key, radius, reach))
    after = _laid_flat(key, radius)
    marks = _net(*(lerp(start, end, laid) for start, end in zip(before, after, strict=True)))
    return marks | _wedge(key, after[1], floats, ABOVE)


def surface_panel(key: str, radius: float, reach: float, turn: float, laid: float, cut: float) -> Panel:
    """A ball on a surface that has room for the radius `reach`. Once `cut`, it is `laid` flat by a share."""
    camera = _CAMERA.turned(turn)
    marks = _body(key, reach, camera)[1]
    if not laid:
        marks = marks | _on_surface(key, radius, reach, camera)
    if cut:
        marks = marks | _flattening(key, radius, reach, camera, laid)
    return _window(key, reach).toward(_flat_window(reach), laid).panel(_TITLES[key], marks)


def printed_panel(r: float) -> Panel:
    """The three balls on just enough of their surfaces, each above itself laid flat.

    They share a panel so that they share a scale at any width.
    """
    marks: Marks = {}
    for key, x in zip(WORLDS, 2.6 * r * np.arange(-1, 2), strict=True):
        reach, camera = r * _PRINTED_REACH[key], _CAMERA.shifted(x)

        def seen(points: Array, x: float = x) -> Array:
            return points * (1, -np.sin(np.radians(_CAMERA.elevation))) + (x, -1.68 * r)

        rings, spokes = _laid_flat(key, r)
        own = _body(key, reach, camera)[1] | _on_surface(key, r, reach, camera)
        flat: Marks = {"flat": Label("laid flat", seen(xy(0, r)), "muted", BELOW, "tick")}
        own |= _net(seen(rings), seen(spokes)) | (_wedge(key, spokes, seen, BELOW) or flat)
        marks |= within(key, own)
    first, second, third = (written(world.shape.curvature) for world in WORLDS.values())
    title = f"balls at curvature $R = {first}$, ${second}$ and ${third}$"
    return Window((-3.95 * r, 3.8 * r), (-2.95 * r, r)).panel(title, marks)
