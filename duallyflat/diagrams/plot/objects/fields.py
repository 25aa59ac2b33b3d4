"""Objects that fill a view: contours of a function, regions, fields of arrows, and a chart's grid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from duallyflat.diagrams.components.views import View
from duallyflat.diagrams.core.diagram import framing
from duallyflat.diagrams.core.formatting import agree, round_step
from duallyflat.diagrams.core.marks import Grid, Label, Marks, Polyline, Region, Shade, xy
from duallyflat.diagrams.plot.arguments import tangent
from duallyflat.diagrams.plot.objects.items import Item, Styling, coordinates, label_along, runs
from duallyflat.diagrams.plot.objects.meshes import NODES, Mesh, mesh_of
from duallyflat.geometry import Array
from duallyflat.geometry.level_curves import level_curves
from duallyflat.geometry.numerics.arrays import lerp
from duallyflat.geometry.numerics.exits import last_inside

_ARROWS = 11  # along each side of a view
_GAP = np.full((1, 2), np.nan)

# Lines that were found for a mesh, its values and some levels. In a sweep, most frames ask for the same.
_found: dict[tuple[Mesh, bytes], list[Array]] = {}


@dataclass(eq=False)
class Sampled(Item):
    """An object given by a `function` of points (n, size), which gives a row for each."""

    function: Callable[[Array], Array]
    _values: dict[Mesh, Array] = field(default_factory=dict, init=False)

    def at(self, points: Array) -> Array:
        """Its one number for each of the points (..., size), or NaN where it has no finite one."""
        values = np.full(points.shape[:-1], np.nan)
        for known in (self.family.contains(points), self.family.on_edge(points)):
            if known.any():
                values[known] = self.function(points[known])[:, 0]
        return np.where(np.isfinite(values), values, np.nan)

    def on(self, mesh: Mesh) -> Array:
        if mesh not in self._values:
            self._values[mesh] = self.at(mesh.nodes)
        return self._values[mesh]


@dataclass(eq=False)
class Contours(Sampled):
    """Unless the `levels` are given, `choose_levels` picks `count` of them."""

    levels: Array | None
    count: int

    def choose_levels(self, views: Sequence[View]) -> Array:
        """Round levels for all the views. Each has an equal say, so that none is left bare."""
        if self.levels is None:
            values = np.array([self.on(mesh_of(self.family, view)) for view in views])
            self.levels = _even_levels(values, self.count)
        return self.levels

    def _draw(self, view: View) -> Marks:
        style = self.style
        if self.family.dim == 1:
            return {"": _graph(self, view)}
        # A view that bends shows the lines of both its ends, so that none comes or goes on the way.
        found = [
            line
            for end in view.ends
            for line in self._lines(mesh_of(self.family, end), self.choose_levels([end]))
        ]
        lines = _in_view(self, view, found)
        marks: Marks = {"": Polyline(lines, **style.pen)}
        return marks | (label_along(max(lines, key=len), view, style) if lines else {})

    def _lines(self, mesh: Mesh, levels: Array) -> list[Array]:
        values, steps = self.on(mesh), np.arange(float(NODES))
        if (key := (mesh, values.tobytes() + levels.tobytes())) not in _found:
            if len(_found) > 16:
                _found.clear()
            lines = level_curves(
                lambda at: self.at(mesh.between(at)), steps, steps, levels, values, halvings=7, splits=3
            )
            _found[key] = [mesh.between(line) for line in lines]
        return _found[key]


def _even_levels(values: Array, count: int) -> Array:
    """For a function on meshes. They give evenly spaced rings about a pit or a peak, or else even bands."""
    known, inner = values[~np.isnan(values)], values[:, 1:-1, 1:-1]
    if not len(known) or agree(known):
        return np.empty(0)
    shares = (np.arange(count) + 0.8) / (count + 0.1)
    if (inner == known.min()).any():
        shares = shares**2
    elif (inner == known.max()).any():
        shares = 1 - shares**2
    else:
        shares -= 0.35 / count
    return _rounded(np.quantile(known, shares))


def _rounded(levels: Array) -> Array:
    """Each with no more digits than tell it from its neighbours."""
    if len(levels := np.unique(levels)) < 2:
        return levels
    steps = np.array([round_step(gap / 4) for gap in np.gradient(levels)])
    return np.unique(np.round(levels / steps) * steps)


def _in_view(item: Item, view: View, lines: list[Array]) -> list[Array]:
    """The coordinates of lines of points, found in one call."""
    gap = np.full((1, item.family.size), np.nan)
    return runs(coordinates(item.family, view, np.vstack([gap, *(p for line in lines for p in (line, gap))])))


@dataclass(eq=False)
class WholeLine(Item):
    """A family of one dimension, as the graph that its points ride on."""

    def _draw(self, view: View) -> Marks:
        return {"": replace(_graph(self, view), backdrop=True)}


def _graph(item: Item, view: View) -> Polyline:
    nodes = np.unique(np.vstack([mesh_of(item.family, end).nodes[0] for end in view.ends]), axis=0)
    points = lerp(nodes[:-1, None], nodes[1:, None], np.linspace(0, 1, 9)).reshape(-1, nodes.shape[1])
    return Polyline(runs(coordinates(item.family, view, points)), role=item.style.role, weight="thin")


def band(view: View, intervals: Sequence[Array], style: Styling) -> Marks:
    """For a one-dimensional family: the part of the view between each pair of points."""
    low, high = framing(view.y, margin=0.5)
    sides = [view.at(ends)[:, 0] for ends in intervals]
    outlines = [xy([a, b, b, a, a], [low, low, high, high, low]) for a, b in sides]
    marks: Marks = {"": Region(Polyline(outlines, role=style.role, weight="thin"))}
    if style.label and sides:
        spots = xy(np.clip(sides[0], *view.x).mean(), view.y[0] + view.size[1] * np.array([0.8, 0.6, 0.4]))
        marks["label"] = Label(style.label, spots, style.role, 90)
    return marks


@dataclass(eq=False)
class Area(Sampled):
    """Where the function is true."""

    def _holds(self, points: Array) -> Array:
        return np.nan_to_num(self.at(points))

    def _draw(self, view: View) -> Marks:
        mesh, style = mesh_of(self.family, view), self.style
        if self.family.dim == 1:
            return band(view, self._intervals(mesh.nodes[0]), style)

        def inside(places: Array) -> Array:
            """Nothing holds beyond the mesh, so every outline closes."""
            return self._holds(mesh.between(places)) * (np.abs(places - middle).max(axis=-1) <= middle)

        steps, middle = np.arange(-1.0, NODES + 1), (NODES - 1) / 2
        outlines = level_curves(inside, steps, steps, np.array([0.5]), halvings=9, splits=3)
        edges = [mesh.between(part) for outline in outlines for part in _off_the_border(outline)]
        polygons = _in_view(self, view, [mesh.between(outline) for outline in outlines])
        marks: Marks = {
            "fill": Shade([polygons], style.role, 0.16),
            "": Polyline(_in_view(self, view, edges), **style.pen),
        }
        spots = coordinates(self.family, view, mesh.nodes[np.nan_to_num(self.on(mesh)) > 0])
        if style.label and len(spots := spots[view.shows(spots)]):
            central = np.argsort(np.hypot(*((spots - spots.mean(axis=0)) / view.size).T))
            chosen = central[(np.array([0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8]) * len(spots)).astype(int)]
            marks["label"] = Label(style.label, spots[chosen], style.role)
        return marks

    def _intervals(self, nodes: Array) -> list[Array]:
        def end(inner: int, outer: int) -> Array:
            a, b = nodes[inner], nodes[np.clip(outer, 0, NODES - 1)]
            return lerp(a, b, last_inside(lambda t: self._holds(lerp(a, b, t)) > 0, 0, 1, 3))

        changes = np.flatnonzero(np.diff(self._holds(nodes) > 0, prepend=False, append=False))
        return [np.array([end(a, a - 1), end(b - 1, b)]) for a, b in changes.reshape(-1, 2)]


def _off_the_border(outline: Array) -> list[Array]:
    """The parts of an outline that do not just run along the border of the mesh."""
    inner = np.abs(outline - (NODES - 1) / 2).max(axis=1) < (NODES - 1) / 2 - 0.01
    return runs(np.where((inner | np.roll(inner, 1) | np.roll(inner, -1))[:, None], outline, np.nan))


@dataclass(eq=False)
class Arrows(Sampled):
    """A tangent vector at each of some points. Lengths are to one scale, but stop at the points' spacing."""

    def _draw(self, view: View) -> Marks:
        mesh, style = mesh_of(self.family, view), self.style
        shares = (np.arange(_ARROWS) + 0.5) / _ARROWS
        sites = xy(shares, shares[:, None] if self.family.dim == 2 else 0.5).reshape(-1, 2)
        points = mesh.points_at(view.origin + sites * view.size)
        if not len(points := points[self.family.contains(points)]):
            return {}
        vectors = tangent(self.atlas, points, self.function(points))
        arrows = np.array([view.push(*each) for each in zip(points, vectors, strict=True)])
        spots = view.at(points)
        if self.family.dim == 1:  # they run along the axis, where the graph cannot hide them
            spots[:, 1], arrows[:, 1] = view.y[0] + 0.045 * view.size[1], 0
        lengths = np.hypot(*(arrows / view.size).T) * _ARROWS
        if not (kept := np.isfinite(lengths) & (lengths > 0)).any():
            return {}
        # Each chart has its own points, so in a bend the arrows shrink away and grow again.
        scales = np.minimum(0.6 / np.median(lengths[kept]), 0.8 / lengths[kept]) * (1 - 2 * view.bent)
        lines = spots[kept, None] + (scales[:, None] * arrows[kept])[:, None] * [[-0.5], [0.5]]
        marks: Marks = {"": Polyline(lines, "arrow", **style.pen)}
        return marks | label_along(np.vstack([part for line in lines for part in (line, _GAP)]), view, style)


@dataclass(eq=False)
class ChartGrid(Item):
    """The lines of equal coordinates in the chart called `chart`, over the view that `source` has of it."""

    chart: str
    source: View | None = None

    def _draw(self, view: View) -> Marks:
        mesh, style = mesh_of(self.family, self.source or view), self.style
        marks: Marks = {}
        for axis, name in enumerate("xy"[: self.family.dim]):
            low, high = mesh.limits[axis]
            step = round_step((high - low) / 7)
            levels = step * np.arange(np.ceil(low / step), np.floor(high / step) + 1)
            marks[name] = self._lines(mesh, view, axis, levels)
        (first, *_) = marks.values()
        if isinstance(first, Grid) and len(first.levels):
            line = first.trace(first.knots, np.full(len(first.knots), first.levels[len(first.levels) // 2]))
            marks |= label_along(line, view, style)
        return marks

    def _lines(self, mesh: Mesh, view: View, axis: int, levels: Array) -> Grid | Polyline:
        style = self.style
        if self.family.dim == 1:
            points = mesh.points_at(xy(levels, 0))
            places = view.at(points[self.family.contains(points)])[:, 0]
            return Polyline(xy(places[:, None], view.y), **style.pen)
        chords = mesh.chords(axis, levels)

        def points_on(t: Array, index: Array) -> Array:
            rows = index.astype(int)
            along = chords[rows, 0] + t * (chords[rows, 1] - chords[rows, 0])
            return mesh.points_at(xy(levels[rows], along)[..., :: -1 if axis else 1])

        knots, rows = np.linspace(1e-4, 1 - 1e-4, 13), np.arange(float(len(levels)))
        whole = ~np.isnan(points_on(knots, rows[:, None])).any(axis=(1, 2))
        return Grid(lambda t, index: view.at(points_on(t, index)), knots, rows[whole], **style.pen)
