"""One grid and one point, drawn in each chart of a family."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from duallyflat.diagrams.atlases import FamilyTopic, family_point
from duallyflat.diagrams.components.bending import bend
from duallyflat.diagrams.components.chequers import chequers
from duallyflat.diagrams.components.portraits import Member, Portrait
from duallyflat.diagrams.components.views import ChartDisplay, View, holding, shared_aspect
from duallyflat.diagrams.core.diagram import Axis, Diagram, Panel
from duallyflat.diagrams.core.formatting import agree, brief, first_digit, readout, written_point
from duallyflat.diagrams.core.marks import Curve, Grid, Label, Marks, Region, Shade, even_knots, xy
from duallyflat.diagrams.core.topic import Report, memoize
from duallyflat.diagrams.plot import Plot
from duallyflat.geometry import Array
from duallyflat.geometry.numerics.arrays import Mask

_MARGIN = 0.06
_SAMPLES = 49  # each way across the grid, to find its limits in a chart
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])


def _near(at: Array, ellipse: Array, spots: Array) -> Array:
    """The spots that a view should hold, given the steps of Fisher length 1 from its point."""
    unit = np.abs(ellipse).max(axis=0)
    # Where the ellipse is thin and slanting so are the cells, and only a closer view can part them.
    along, across = np.linalg.svd(ellipse / unit, compute_uv=False)
    reach = np.clip(3 * across / along, 0.8, 1.5) * unit
    whole = np.array([np.nanmin(spots, axis=0), np.nanmax(spots, axis=0)])
    low, high = np.where(np.abs(whole - at) > 1.73 * reach, at + reach * [[-1], [1]], whole)
    inside = ((spots >= low) & (spots <= high)).all(axis=1)
    return np.vstack([spots[inside], np.clip(at + 0.6 * ellipse, low, high)])


class ChartBending(FamilyTopic):
    video_title = "One family, many charts"
    point: Array = family_point("the marked distribution", symbol="P")

    def setup(self) -> None:
        atlas = self.atlas
        self.point = atlas.point("point", self.point)
        self._first = atlas.displays[0].chart
        self._lattice = xs, ys, *_ = atlas.lattice(self.point)
        self._cell = np.array([xs[1] - xs[0], ys[1] - ys[0]]) * [1 + (len(xs) > 10), 1 + (len(ys) > 10)]
        self._extent = np.array([np.ptp(xs), np.ptp(ys)])
        nodes = self._first.inverse(xy(xs[:, None], ys))
        self._held = {display: self._in_view(display) for display in atlas.displays}
        aspect = shared_aspect(atlas.displays)
        self.views = tuple(holding(*each, aspect=aspect, margin=_MARGIN) for each in self._held.items())
        self.distinct = [view for view in self.views if view.display not in atlas.redundant]
        self._sheet = atlas.sheet(self.point, has_grid=True)
        self._step = self._small_step()
        self._step_length = float(atlas.family.norm(self.point, self._step))
        self._plot = Plot(atlas)
        self._plot.ellipse(self.point, self._step_length, name="step.ellipse")
        self._plot.arrow(self.point, self._step, name="step.arrow", role="fisher", dash="solid")
        self._largest_area = float(self._area(nodes).max())
        self.portrait = atlas.portrait(np.array([self._wandered(turn) for turn in np.linspace(0, 1, 17)]))

    def report(self) -> Report:
        family = self.atlas.family
        return {
            "natural": (family.natural(self.point), "θ, the point's natural parameters"),
            "expectation": (family.expectation(self.point), "η, its expectation parameters"),
            "step_length": (self._step_length, "the Fisher length of the steps that end on the ellipse"),
        }

    @property
    def stretched(self) -> ChartDisplay:
        """The flat chart in which the cells of the grid are compared."""
        atlas = self.atlas
        return atlas.natural if atlas.displays[0] is atlas.expectation else atlas.expectation

    @property
    def lengths_agree(self) -> bool:
        """Whether the step is as long in the coordinates of one chart as in those of any other."""
        return agree([np.hypot(*view.push(self.point, self._step)) for view in self.views])

    def _in_view(self, display: ChartDisplay) -> Array:
        """The whole grid and the nearby edge. A grid that a chart stretches far runs off the view."""
        xs, ys = (np.linspace(levels[0], levels[-1], _SAMPLES) for levels in self._lattice[:2])
        spots = display.at(self._first.inverse(xy(xs[:, None], ys))).reshape(-1, 2)
        at = display.at(self.point)
        if display is not self.atlas.displays[0]:
            spots = _near(at, display.push(self.point, self.atlas.directions(self.point)), spots)
        held = np.array([spots.min(axis=0), spots.max(axis=0)])
        if display.edge_near:
            edge = display.edge_near(self.point)
            # A little past it, to leave room for its name.
            held = np.vstack([held, edge + 0.03 * np.sign(edge - at) * np.ptp(held, axis=0)])
        return held

    def _small_step(self) -> Array:
        """A tangent vector of round Fisher length, short enough for the grid and the family."""
        family, point = self.atlas.family, self.point
        slanted = np.linalg.solve(self._first.jacobian(point), self._extent * (1, 0.6))
        unit = slanted / family.norm(point, slanted)
        circle = self.atlas.directions(point)
        (xs, ys, *_), at = self._lattice, self._first(point)
        room = np.min([0.27 * self._extent, at - (xs[0], ys[0]), (xs[-1], ys[-1]) - at], axis=0)
        in_grid = 1 / np.abs(self.atlas.displays[0].push(point, circle) / room).max()
        return unit * first_digit(self.atlas.clearance(point, in_grid, tolerance=0.36))

    def _wandered(self, turn: float) -> Array:
        """A loop that starts and ends at the point, and goes nearly halfway to each side of the grid."""
        if turn in (0, 1):
            return self.point
        start, (xs, ys, *_) = self._first(self.point), self._lattice
        swing = np.sin(np.array([2, 4]) * np.pi * turn)
        sides = np.where(swing > 0, (xs[-1], ys[-1]), (xs[0], ys[0]))
        return self._first.inverse(start + 0.42 * np.abs(swing) * (sides - start))

    def diagram(self, chart: float = 0, wander: float = 0, slide: float = 0) -> Diagram:
        """`chart` bends through the charts, `wander` loops the point, and `slide` moves a cell."""
        view, point = self._bent(chart), self._wandered(wander)
        cell, middle = self._cell_outline(view, slide)
        panels = dict(self.poster)
        panels["chart"] = view.panel(self._still(view) | self._marked(view, point) | {"cell": Region(cell)})
        if self.portrait:
            panels["distribution"] = self._distribution(self.portrait, point)

        length = np.hypot(*view.push(self.point, self._step))
        readouts = {
            "coordinates": written_point(view.display.at(point)),
            "expectation": written_point(self.atlas.family.expectation(point)),
            "area": readout(self._area(middle), self._largest_area),
            "step_length": brief(self._step_length),
            "chart_length": r"\ldots" if view.bent else readout(length),
        }
        readouts |= {f"in_{each.key}": written_point(each.at(point)) for each in self.atlas.displays}
        return Diagram(panels, readouts)

    def _bent(self, chart: float) -> View:
        if self._turning and 0 < chart < 1:
            return bend(self._turning, float(np.interp(chart, (0, 0.4, 1), (0, 1, 2))), self._sheet)
        return bend(self.views, chart, self._sheet)

    @cached_property
    def _turning(self) -> tuple[View, ...]:
        """A grid would fold over itself on its way to a chart of the other orientation. If a redundant chart
        is the mirror image of the first, the route passes through that under the first's title, and so
        turns over first."""
        first, second = self.views[:2]
        for view in self.views:
            signs = [
                np.sign(np.linalg.det(each.push(self.point, np.eye(2)))) for each in (first, view, second)
            ]
            if view not in self.distinct and signs[0] != signs[1] == signs[2]:
                bare = replace(view.display, title=first.display.title, axes=None)
                return first, replace(view, display=bare), second
        return ()

    def _chart(self, view: View) -> Panel:
        marks = self._still(view) | self._marked(view, self.point)
        # A name that does not fit inside the ellipse goes at its upper left.
        rim = self._plot.items["step.ellipse"].overhang(view.display)
        if isinstance(label := marks.get("point.label"), Label):
            marks["point.label"] = replace(
                label, anchors=[view.at(self.point), rim[(rim / view.size @ (-1, 1)).argmax()]]
            )
        return view.panel(marks)

    @cached_property
    def poster(self) -> dict[str, Panel]:
        """Side by side the charts have no room for axes, so each title gives the point's coordinates."""
        panels = {}
        for view in self.views:
            display, held = view.display, self._held[view.display]
            if view.aspect:
                # No longer bending into the others, it can take the shape of its grid.
                width, height = np.ptp(held, axis=0)
                view = holding(display, held, aspect=max(0.7, width / height), margin=_MARGIN / 2)
            name = written_point(self.atlas.family.charts[display.key](self.point), 3)
            x, y = Axis(view.x, shown=False), Axis(view.y, shown=False)
            panels[display.key] = replace(self._chart(view), title=f"{display.title}\n${name}$", x=x, y=y)
        return panels

    @memoize
    def _still(self, view: View) -> Marks:
        xs, ys, roles, chequered = self._lattice

        def place(x: Array, y: Array) -> Array:
            return view.at(self._first.inverse(xy(x, y)))

        across, upward = even_knots(xs[0], xs[-1]), even_knots(ys[0], ys[-1])
        marks: Marks = {
            "grid.upright": Grid(lambda t, x: place(x, t), upward, xs, role=roles[0], weight="hair"),
            "grid.level": Grid(place, across, ys, role=roles[1], weight="hair"),
        }
        if chequered:
            cells = view.at(self._first.inverse(chequers(xs, ys)))
            marks["grid.level.cells"] = Shade([[*cells]], roles[1], 0.14)
        return marks | self._plot.marks(view)

    def _marked(self, view: View, point: Array) -> Marks:
        plot = Plot(self.atlas)
        plot.point(point, "$P$", name="point", side=135)
        return plot.marks(view)

    def _distribution(self, portrait: Portrait, point: Array) -> Panel:
        return portrait.panel(f"the {self.atlas.subject} $P$", {"point": Member(point, "ink", "")})

    @cached_property
    def _track(self) -> Array:
        """The first and last corners of a cell that slides up a column beside the point, staying in view."""
        xs, ys, *_ = self._lattice
        view = next(view for view in self.views if view.display is self.stretched)
        middle = len(xs) // 2
        beside = abs(xs[middle] - self._first(self.point)[0]) > self._cell[0]
        column = xs[middle - 1] if beside else xs[len(xs) // 6]
        columns = np.r_[column, xs[xs + 0.999 * self._cell[0] < xs[-1]]]
        corners = xy(columns[:, None], ys[ys + 0.999 * self._cell[1] < ys[-1]])
        cells = view.at(self._first.inverse(corners[:, :, None] + _SQUARE * self._cell))
        seen: Mask = np.asarray(view.shows(cells).all(axis=-1))
        best = (seen.sum(axis=1) > 1).argmax()  # that column, or else the first with two cells in view
        return (corners[best, seen[best]] if seen[best].sum() > 1 else corners[0])[[0, -1]]

    @memoize
    def _cell_outline(self, view: View, slide: float) -> tuple[Curve, Array]:
        """The sliding cell, and the point at its centre."""
        corner = self._track[0] + slide * (self._track[1] - self._track[0])

        def outline(t: Array) -> Array:
            unit = xy(np.interp(t, range(5), _SQUARE[:, 0]), np.interp(t, range(5), _SQUARE[:, 1]))
            return view.at(self._first.inverse(corner + unit * self._cell))

        return Curve(outline, even_knots(0, 4), role="gap"), self._first.inverse(corner + self._cell / 2)

    def _area(self, point: Array) -> Array:
        """How much the other flat chart magnifies areas of the first chart, at a point."""
        charts = (self.atlas.family.charts[self.stretched.key], self._first)
        there, here = (abs(np.linalg.det(chart.jacobian(point))) for chart in charts)
        return there / here

    def figure(self) -> Diagram:
        panels = {
            view.display.key: replace(self._chart(view), spare=view not in self.distinct)
            for view in self.views
        }
        footer = [
            rf"$\e{{\theta = {written_point(self.values['natural'])}}}$",
            rf"$\m{{\eta = {written_point(self.values['expectation'])}}}$",
            r"\fisher{ellipse: all steps of Fisher length $\val{step_length}$}",
        ]
        if self.portrait:
            footer.insert(0, f"${self.atlas.describe(self.point)}$")
        if self._printed_portrait:
            panels = {"distribution": self._distribution(self._printed_portrait, self.point)} | panels
        diagram = Diagram(panels, {"step_length": brief(self._step_length)})
        return diagram.for_print(*panels, without=["step.arrow"], footer=[*self.atlas.footnotes, *footer])

    @cached_property
    def _printed_portrait(self) -> Portrait | None:
        """In print the point does not wander, so it needs no room to spare. Four charts fill the page."""
        return self.atlas.portrait(self.point[None]) if len(self.views) < 4 else None

    def caption(self) -> str:
        charts = "; ".join(view.display.title for view in self.distinct)
        portrait = f"The first panel shows the {self.atlas.subject} $P$. " if self._printed_portrait else ""
        return (
            f"{portrait}One grid and one point $P$ are drawn in each chart ({charts}). "
            "The ellipse joins the steps from $P$ that have the same length in the Fisher metric. "
            "Any shaded margin lies outside the family."
        )
