"""A Plot as panels, with its readouts, its footer and its caption."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from duallyflat.diagrams.atlases.line import LineAtlas
from duallyflat.diagrams.components.bending import bend, same_shape
from duallyflat.diagrams.components.portraits import Portrait
from duallyflat.diagrams.components.sheets import Sheet
from duallyflat.diagrams.components.views import ChartDisplay, View
from duallyflat.diagrams.core.diagram import Diagram, Interval, Panel
from duallyflat.diagrams.core.formatting import brief, is_moderate, readout
from duallyflat.diagrams.core.marks import Label, Marks, deferred
from duallyflat.diagrams.core.markup import equation
from duallyflat.diagrams.plot.framing import all_points, closer, covering, family_points, framed, with_limits
from duallyflat.diagrams.plot.graphs import Graphs
from duallyflat.diagrams.plot.objects.fields import ChartGrid, Contours, WholeLine
from duallyflat.diagrams.plot.objects.items import Item, Styling, coordinates
from duallyflat.diagrams.plot.objects.points import Marker, Scatter
from duallyflat.diagrams.plot.plot import Plot, Value
from duallyflat.diagrams.plot.portrait import portrait_panel
from duallyflat.diagrams.plot.wording import LINES, Subject, figure_caption, subjects
from duallyflat.geometry import Array, Family


@dataclass(eq=False)
class Viewpoint:
    """The choices that hold still while a parameter moves."""

    family: Family
    displays: dict[str, ChartDisplay]
    levels: dict[str, Array]
    scales: dict[str, float]  # of the values that start with no power of ten, and so stay without one


class Picture:
    """It chooses its own limits, unless it is `framed_as` another picture with the same panels."""

    def __init__(self, plot: Plot, viewpoint: Viewpoint, framed_as: "Picture | None" = None) -> None:
        self.plot, self._viewpoint, self._frame = plot, viewpoint, framed_as or self

    # Limits

    @cached_property
    def _held(self) -> list[Item]:
        return [*self.plot.items.values(), *self.plot.included]

    @cached_property
    def _points(self) -> Array:
        return family_points(self.plot.atlas, self._held)

    def _view(self, name: str, display: ChartDisplay) -> View:
        plot, atlas = self.plot, self.plot.atlas
        if isinstance(atlas, LineAtlas):
            for item in self._contours:
                display = atlas.graph_of(display, item.at, item.style.label or "$f$")
        elif name not in plot.fixed:
            everything = family_points(atlas, self._held, edge=True)
            display = self._viewpoint.displays.setdefault(name, closer(atlas, display, everything))
        view = framed(atlas, display, self._held, self._points, stretched=plot.stretched.get(name, False))
        if name in plot.titles:
            view = replace(view, display=replace(display, title=plot.titles[name]))
        if name in plot.fixed:
            view = with_limits(view, *plot.fixed[name])
        return replace(view, aspect=None) if plot.stretched.get(name) else view

    @property
    def _contours(self) -> list[Contours]:
        return [item for item in self.plot.items.values() if isinstance(item, Contours)]

    @cached_property
    def views(self) -> dict[str, View]:
        """Each chart's view. The objects that depend on all of them learn of them here."""
        if self._frame is self:
            views = {name: self._view(name, display) for name, display in self.plot.charts.items()}
        else:
            views = self._frame.views
        levels = self._viewpoint.levels
        for item in self.plot.items.values():
            if isinstance(item, ChartGrid):
                item.source = self._frame._grid_view(item.chart, views)
            elif isinstance(item, Contours) and item.count and self.plot.family.dim == 2:
                item.levels = levels.get(item.style.name)
                levels[item.style.name] = item.choose_levels(list(views.values()))
        return views

    def _grid_view(self, chart: str, views: dict[str, View]) -> View:
        """The chart's own panel if it has one, under any of its names."""
        display = self.plot.atlas.display(chart)
        shown = (views[name] for name, each in self.plot.charts.items() if each is display)
        return next(shown, None) or covering(self.plot.family, self._view(chart, display), views.values())

    @cached_property
    def _route(self) -> tuple[View, ...]:
        return same_shape(list(self.views.values()))

    @cached_property
    def _sheet(self) -> Sheet:
        grids = [item for item in self.plot.items.values() if isinstance(item, ChartGrid)]
        # A family of contours shows the bend as well as a grid does, and both at once are a tangle.
        has_grid = bool(grids) or any(
            item.levels is not None and len(item.levels) > 3 for item in self._contours
        )
        return self.plot.atlas.sheet(self._points[len(self._points) // 2], has_grid=has_grid)

    def _zoomed(self, view: View) -> View:
        if self.plot.zoomed is None:
            return view
        point, factor = self.plot.zoomed
        # There is no more to see of a chart that is shown whole.
        if (factor := max(factor, 1) if view.display.whole else factor) == 1:
            return view
        centre = view.at(point)[:, None]
        x, y = (centre + (np.array([view.x, view.y]) - centre) / factor).tolist()
        return view.within(tuple(x), tuple(y))

    @cached_property
    def _portrayed(self) -> list[tuple[Styling, Array]]:
        plot = self.plot
        markers = [(item.style, item.at) for item in plot.items.values() if isinstance(item, Marker)]
        shown = [] if plot.portrayed is None else plot.portrayed or markers
        # Bars can show a probability of 0.
        has_edge = plot.family.on_edge if plot.family.dim == 2 else plot.family.contains
        return [(style, point) for style, point in shown if plot.family.contains(point) or has_edge(point)]

    @cached_property
    def _portrait(self) -> Portrait | None:
        """Its limits hold the distributions that it shows, and those of the points that were included."""
        points = [point for _, point in self._portrayed]
        included = (item.held() for item in self.plot.included)
        return self.plot.atlas.portrait(np.vstack([*points, *included])) if points else None

    @cached_property
    def _graph_axes(self) -> dict[str, Panel]:
        return {name: self.plot.graph_axes(name) for name in self.plot.graphs}

    # Panels

    @cached_property
    def side_panels(self) -> dict[str, Panel]:
        panels = {
            name: self._filled(axes, self.plot.graphs.get(name, Graphs()).marks)
            for name, axes in self._frame._graph_axes.items()
        }
        if not (portrait := self._frame._portrait):
            return panels
        shown = self._portrayed or self._frame._portrayed
        panel = portrait_panel(self.plot.atlas, portrait, shown, self.plot.rugs)
        return {"portrait": self._filled(panel, lambda x, y: panel.within(x, y).marks)} | panels

    def _chart_panel(self, name: str, view: View) -> Panel:
        def marks(x: Interval, y: Interval) -> Marks:
            # An object remembers its marks by the view itself, so that is kept where it can be.
            shown = view if (x, y) == (view.x, view.y) else view.within(x, y)
            found = self._shown_in(name).panel(shown).marks
            if self.plot.labelling in ("", name):
                return found
            curves = (each.style.name for each in self.subjects if each.kind in LINES)
            bare = {f"{curve}.label" for curve in curves}
            return {key: mark for key, mark in found.items() if key not in bare}

        panel = view.panel({})
        if self.plot.zoomed:
            near, far = (view.ends[end].display.presence(self.plot.zoomed[1]) for end in (0, -1))
            panel = panel.faded(near + view.bent * (far - near))
        return self._filled(panel, marks)

    def _filled(self, panel: Panel, marks: Callable[[Interval, Interval], Marks]) -> Panel:
        """Nobody has checked that a user's labels have room, so each may give way to a key."""

        def optional(name: str, label: Label) -> Label:
            subject = self._labelled.get(name.removesuffix(".label"))
            return replace(label, optional=True, key=subject.key if subject else "")

        def refill(x: Interval, y: Interval) -> Marks:
            return {n: optional(n, m) if isinstance(m, Label) else m for n, m in marks(x, y).items()}

        return replace(panel, marks=deferred(lambda: refill(panel.x.limits, panel.y.limits)), refill=refill)

    def _shown_in(self, chart: str) -> Plot:
        """The Plot with its markers on top. In one dimension they ride on a graph, its own or ours."""
        plot = self.plot.copy()
        shown = ((name, item) for name, item in plot.items.items() if item.style.only in ("", chart))
        plot.items = dict(sorted(shown, key=lambda named: isinstance(named[1], Marker)))
        if plot.family.dim == 1 and not self._contours:
            plot.items["backdrop.graph"] = self._frame._whole_line
        return plot

    @cached_property
    def _whole_line(self) -> Item:
        return WholeLine(self.plot.atlas, Styling("backdrop.graph", "", "muted", None, "circle", "thin"))

    @cached_property
    def _panels(self) -> dict[str, Panel]:
        charts = {name: self._chart_panel(name, self._zoomed(view)) for name, view in self.views.items()}
        return charts | self.side_panels

    def diagram(self, chart: float) -> Diagram:
        """The panel "chart" bends through the charts in turn, as this number goes from 0 to 1 and on."""
        panels = dict(self._panels)
        if names := list(self.views):
            view = bend(self._frame._route, chart, self._frame._sheet).reframed(self._zoomed)
            panels["chart"] = self._chart_panel(names[round(chart)], view)
        return Diagram(panels, self._readouts)

    def figure(self) -> Diagram:
        named = self.plot.atlas.footnotes if self.views else ()
        footer = [*named, *self.statements, *self.plot.notes, *self._left_out()]
        order = [name for name in dict.fromkeys([*self.plot.leading, *self._panels]) if name in self._panels]
        return Diagram(self._panels, self._readouts).for_print(*order, footer=footer)

    # Words

    @cached_property
    def subjects(self) -> list[Subject]:
        return subjects(self.plot)

    @cached_property
    def _labelled(self) -> dict[str, Subject]:
        return {each.style.name: each for each in self.subjects if each.style.label}

    @cached_property
    def _numbers(self) -> dict[str, Value]:
        return {name: value for name, value in self.plot.values.items() if value.numbers.size == 1}

    @cached_property
    def _readouts(self) -> dict[str, str]:
        def text(name: str, value: Value) -> str:
            number = float(value.numbers.item())
            scale = self._viewpoint.scales.setdefault(name, abs(number) * is_moderate(abs(number)))
            is_count = value.numbers.dtype.kind == "i"
            return brief(number, 16) if is_count else readout(number, max(abs(number), scale))

        return {name: text(name, value) for name, value in self._numbers.items()}

    @property
    def statements(self) -> list[str]:
        """Each value that is shown, as text with a live readout."""
        labels = {name: value.label for name, value in self._numbers.items() if value.label}
        return [equation(label, rf"$\val{{{name}}}$") for name, label in labels.items()]

    def _left_out(self) -> list[str]:
        """No point goes missing without a word."""
        items = [item for item in self.plot.items.values() if isinstance(item, Marker | Scatter)]
        points = all_points(self.plot.family, items)
        counts = {
            name: (~view.shows(coordinates(self.plot.family, view, points))).sum()
            for name, view in self.views.items()
        }
        return [
            f"{count} {'point is' if count == 1 else 'points are'} off the {name} chart"
            for name, count in counts.items()
            if count and name not in self.plot.fixed
        ]

    def caption(self) -> str:
        return figure_caption(self.plot, self.subjects, [view.display.title for view in self.views.values()])
